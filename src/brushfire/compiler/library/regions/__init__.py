"""What regions have and rules have not: output, exits, and state that is just as Python's is."""

PARTS = ("running", "output", "hashes", "sets", "algebra", "caches", "queues", "dice", "errors")
FOR_NUMPY = ("arrays", "array_makers")
