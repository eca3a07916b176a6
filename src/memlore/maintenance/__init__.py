"""Keep a store in order: review, daily chores, backups and checks."""
