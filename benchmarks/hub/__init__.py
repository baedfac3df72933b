"""The team hub under load, on loopback and for a set time. docs/hub.md has the results."""
