"""Connect hosts to memlore, check the connection, and undo it."""
