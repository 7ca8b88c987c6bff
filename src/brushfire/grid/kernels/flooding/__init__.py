"""Kernels that fill a field, repair it, or walk down it."""
