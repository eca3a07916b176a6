"""Turn a session's events into its conversation, working state, findings and daily summary, without a model."""
