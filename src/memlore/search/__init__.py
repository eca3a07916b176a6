"""From a query to ranked hits, and from an id to an entry in full."""
