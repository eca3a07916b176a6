"""Curated memory: remember a fact, place it, replace it, edit it and promote it."""
