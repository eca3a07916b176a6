"""Learn from finished sessions: the user's own model writes lessons, and memlore checks, counts and stores them."""
