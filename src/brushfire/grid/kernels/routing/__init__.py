"""Kernels that search from one start to one goal."""
