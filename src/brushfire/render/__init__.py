"""Pictures of arrays and plain data: terminal, PNG, GIF and SVG."""
