"""Project Euler: the longest chain and the ways to make a sum, with a memoising decorator made by hand."""
import functools
import sys
import time

sys.setrecursionlimit(10000)


def memoize(func):
    known = {}

    @functools.wraps(func)
    def wrapper(*args):
        try:
            return known[args]
        except KeyError:
            known[args] = value = func(*args)
            return value

    return wrapper


@memoize
def chain_length(n):
    if n == 1:
        return 1
    return 1 + chain_length(n // 2 if n % 2 == 0 else 3 * n + 1)


@memoize
def partitions(n, largest):
    if n == 0:
        return 1
    if n < 0 or largest == 0:
        return 0
    return partitions(n - largest, min(largest, n - largest)) + partitions(n, largest - 1)


def compute():
    return max(range(1, 300000), key=chain_length), partitions(600, 600)


if __name__ == "__main__":
    start = time.time()
    print("Answer: {} and {}".format(*compute()))
    if time.time() - start > 600:
        print("That took too long")
