"""The rules of moving: which steps there are, how long, and where a unit fits."""
