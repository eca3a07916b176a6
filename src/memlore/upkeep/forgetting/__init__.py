"""Remove every copy of something."""
