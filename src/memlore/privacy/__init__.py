"""What must never reach a file."""
