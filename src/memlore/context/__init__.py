"""All that reaches an agent unasked: at its start, for a prompt and for a tool call."""
