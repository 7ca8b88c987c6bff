"""Computing, repairing and walking down fields, on a network's flat arrays."""
