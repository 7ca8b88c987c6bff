"""The types of values in compiled code, and the type that holds the values of two."""
