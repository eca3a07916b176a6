"""A project's files on disk: finding them, locking, reading and writing them durably."""
