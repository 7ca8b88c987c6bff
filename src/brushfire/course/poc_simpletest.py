"""The smallest testing framework."""


class TestSuite:
    """Compares results, and keeps the score in `total_tests` and `failures`.

    >>> suite = TestSuite()
    >>> suite.run_test(1 + 1, 2, "Sum:")
    >>> suite.run_test(2 * 3, 5, "Product:")
    Product: Computed: 6 Expected: 5
    >>> suite.report_results()
    Ran 2 tests. 1 failures.
    """

    __test__ = False  # or pytest would take the class for a set of its own tests

    def __init__(self) -> None:
        self.total_tests = 0
        self.failures = 0

    def run_test(self, computed: object, expected: object, message: str = "") -> None:
        """Count a test, and print it if it fails."""
        self.total_tests += 1
        if computed != expected:
            self.failures += 1
            print(f"{message} Computed: {computed} Expected: {expected}")

    def report_results(self) -> None:
        """Print the score."""
        print(f"Ran {self.total_tests} tests. {self.failures} failures.")
