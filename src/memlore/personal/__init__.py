"""Memory that follows the user into every project: a profile of preferences, and procedures."""
