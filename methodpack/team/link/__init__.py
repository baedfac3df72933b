"""A machine's link to a hub. No hook imports it: hooks start the `sender`, and read what that has stored."""
