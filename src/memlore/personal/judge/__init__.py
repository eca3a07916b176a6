"""Whether a prompt states a standing rule or a preference."""
