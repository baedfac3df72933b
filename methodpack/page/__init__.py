"""The team's web page, rendered on the server from the rules that hooks use.

`app.build` makes it from a `Door` (`access`). `local` has one machine's door, and the hub has its own.
"""
