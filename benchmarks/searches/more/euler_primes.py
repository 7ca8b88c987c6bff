"""Project Euler: sets of primes that join into primes, with a sieve, `pow` and a recursive search."""
from itertools import compress
from math import isqrt


def sieve(limit):
    flags = bytearray([1]) * limit
    flags[:2] = b"\0\0"
    for i in range(2, isqrt(limit) + 1):
        if flags[i]:
            flags[i * i :: i] = bytes(len(range(i * i, limit, i)))
    return list(compress(range(limit), flags))


def is_prime(n):
    if n % 3 == 0:
        return n == 3
    d, s = n - 1, 0
    while d % 2 == 0:
        d >>= 1
        s += 1
    for a in (2, 3, 5, 7):
        x = pow(a, d, n)
        if x in (1, n - 1):
            continue
        for _ in range(s - 1):
            x = x * x % n
            if x == n - 1:
                break
        else:
            return False
    return True


def is_pair(a, b, memo={}):
    if (a, b) not in memo:
        memo[a, b] = is_prime(int(str(a) + str(b))) and is_prime(int(f"{b}{a}"))
    return memo[a, b]


def extend(chosen, candidates, size):
    if len(chosen) == size:
        return [chosen]
    found = []
    for i, p in enumerate(candidates):
        found += extend(chosen + (p,), list(filter(lambda q: is_pair(p, q), candidates[i + 1 :])), size)
    return found


primes = [p for p in sieve(9000) if p not in (2, 5)]
best = min(extend((), primes, 5), key=sum)
print(best, sum(best))
