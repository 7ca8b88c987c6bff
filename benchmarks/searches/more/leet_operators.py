"""LeetCode: operators between digits, by a method that calls itself; and the game of 24, in floats."""
import itertools
from operator import add, mul, sub, truediv
from typing import List


class Solution:
    def addOperators(self, num: str, target: int) -> List[str]:
        res = []
        self.backtrack(num, target, 0, [], 0, 0, res)
        return res

    def backtrack(self, num, target, index, path, value, prev, res):
        if index == len(num):
            if value == target:
                res.append("".join(path))
            return
        for i in range(index, len(num)):
            if i > index and num[index] == "0":
                break
            s = num[index : i + 1]
            cur = int(s)
            if index == 0:
                self.backtrack(num, target, i + 1, [s], cur, cur, res)
            else:
                self.backtrack(num, target, i + 1, path + ["+", s], value + cur, cur, res)
                self.backtrack(num, target, i + 1, path + ["-", s], value - cur, -cur, res)
                self.backtrack(num, target, i + 1, path + ["*", s], value - prev + prev * cur, prev * cur, res)

    def judgePoint24(self, cards: List[int]) -> bool:
        if len(cards) == 1:
            return abs(cards[0] - 24) < 1e-6
        for a, b, *rest in itertools.permutations(cards):
            for op in (add, sub, mul, truediv):
                try:
                    if self.judgePoint24([op(a, b)] + rest):
                        return True
                except ZeroDivisionError:
                    pass
        return False


s = Solution()
ways = s.addOperators("31415926535", 2024)
print(len(ways), ways[:2])
hands = list(itertools.combinations_with_replacement(range(1, 10), 4))
print(sum(s.judgePoint24(list(hand)) for hand in hands), "of", len(hands))
