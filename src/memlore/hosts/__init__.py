"""The agent hosts: their hook payloads and replies."""
