"""A grid as searches see it: flat arrays, and the tables that keep up with their edits."""
