"""The engine: wanted state, plan, transaction and receipt."""
