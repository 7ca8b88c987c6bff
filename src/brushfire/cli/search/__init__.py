"""The commands that search a problem's states."""
