"""LeetCode: cached recursion over ranges and masks, with generator expressions, bisect and a modulus."""
from bisect import bisect_left, bisect_right
from functools import lru_cache
from random import Random

MOD = 10**9 + 7


class Solution:
    def minCost(self, n: int, cuts: list[int]) -> int:
        cuts.sort()

        @lru_cache(None)
        def dp(lo: int, hi: int) -> int:
            inside = cuts[bisect_right(cuts, lo) : bisect_left(cuts, hi)]
            return min((dp(lo, c) + dp(c, hi) + hi - lo for c in inside), default=0)

        ans = dp(0, n)
        dp.cache_clear()
        return ans

    def specialPerm(self, nums: list[int]) -> int:
        n = len(nums)

        @lru_cache(None)
        def dfs(mask: int, prev: int) -> int:
            if mask.bit_count() == n:
                return 1
            return sum(
                dfs(mask | 1 << i, x) for i, x in enumerate(nums) if not mask >> i & 1 and (x % prev == 0 or prev % x == 0)
            ) % MOD

        return dfs(0, 1)


rng = Random(1547)
for _ in range(8):
    print(Solution().minCost(10**6, rng.sample(range(1, 10**6), 100)))
print(Solution().specialPerm([1, 2, 4, 8, 16, 32, 64, 3, 6, 12, 24, 48, 96, 192, 384]))
