"""The words of a job, and why a native function stopped."""

STATUS, SPENT, FREE = 2, 3, 4
FOUND, DONE, FULL, MISFIT, FIRST_FAULT = -1, 0, 1, 2, 3
