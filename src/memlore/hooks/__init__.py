"""The front end that a host calls at each moment of a session."""
