"""Host profiles, and the choice of folders and files that follows from them."""
