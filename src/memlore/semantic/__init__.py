"""Text to vectors, and vectors to their neighbours."""
