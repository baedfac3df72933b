"""The team's web page, rendered on the server from the rules that hooks use.

`app.build` makes it from a `Door` (`access`). `local` has one machine's door, and the hub has its own.
"""

PAGE = "page"  # Stands for the worktree and the conversation's name of what is written on the page.
