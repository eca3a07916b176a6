"""Memory that a team shares in PostgreSQL."""
