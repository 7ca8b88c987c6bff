"""From the typed form to machine code."""
