"""What happened, in order: on a day, in a session, and to a file."""
