"""The `handoff` pack: carrying work from one conversation to the next as a signed record.

`hooks` and what it imports use the standard library only. The rest runs in methodpack's own environment.
"""
