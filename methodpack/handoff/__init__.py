"""The handoff pack's hooks and state."""
