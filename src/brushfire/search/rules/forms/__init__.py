"""A layout as source for the compiler: `form` writes it, with `loading` and `storing`."""
