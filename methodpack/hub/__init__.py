"""The team hub: a stateless HTTP service that carries the `team` pack's facts between machines.

Only `methodpack hub` loads the server's libraries. `settings` and `starts` do without, for the doctor's sake.
"""
