"""Each host's transcripts, and plain chat logs, as neutral events."""
