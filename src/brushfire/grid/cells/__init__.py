"""Where cells lie in memory, and how arrays of them are checked and worked through."""
