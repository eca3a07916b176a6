"""Connecting the hosts: their settings files, skills and plugin. Hooks never load this package."""
