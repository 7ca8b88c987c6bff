"""Compiled rules between runs: `shelf` names their place, and `keeping` reads and writes it."""
