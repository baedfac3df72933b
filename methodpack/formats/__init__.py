"""Pure text edits that leave every other byte as it was."""
