"""What is worth keeping from a turn, chosen by its structure."""
