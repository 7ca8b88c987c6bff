"""From bytecode to the typed form."""
