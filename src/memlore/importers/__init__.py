"""Bring in what exists already: transcripts, chat logs, documents, mail and git history."""
