"""The agents that memlore connects to. Each has a folder, and `registry` lists them."""
