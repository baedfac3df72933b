"""The brake pack's hooks and state."""
