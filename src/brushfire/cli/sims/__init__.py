"""The commands that run a simulation."""
