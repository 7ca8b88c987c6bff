"""Engines, and the choice between them."""
