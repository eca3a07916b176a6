"""Remove something from every copy that memlore made."""
