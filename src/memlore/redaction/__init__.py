"""Take secrets and personal data out of a text before it is stored."""
