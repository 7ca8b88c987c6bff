"""What regions have and rules have not: output, exits, and state that is just as Python's is."""

ALWAYS = (
    *("running", "output", "errors", "hashes", "sets", "algebra"),
    *("caches", "queues", "packed", "dice"),
)
SERVING = {"numpy": "array_makers", "fractions": "ratios", "logging": "logs"}
