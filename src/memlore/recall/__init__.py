"""Find entries for a query, and fit memory into an agent's context."""
