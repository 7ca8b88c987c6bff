"""LeetCode: a lock with dead ends, searched a level at a time, on sliced and formatted strings."""
import collections
import random


class Solution(object):
    def openLock(self, deadends, target):
        """
        :type deadends: List[str]
        :type target: str
        :rtype: int
        """
        def neighbors(code):
            for i, digit in enumerate(code):
                for d in (-1, 1):
                    yield code[:i] + str((int(digit) + d) % 10) + code[i + 1:]

        visited = set(deadends)
        if "0000" in visited:
            return -1
        q = collections.deque(["0000"])
        visited.add("0000")
        turns = 0
        while q:
            for _ in range(len(q)):
                code = q.popleft()
                if code == target:
                    return turns
                for nei in neighbors(code):
                    if nei not in visited:
                        visited.add(nei)
                        q.append(nei)
            turns += 1
        return -1


if __name__ == "__main__":
    random.seed(752)
    sol = Solution()
    for case in range(70):
        deadends = ["{:04d}".format(random.randrange(10000)) for _ in range(500)]
        target = str(random.randrange(10000)).zfill(4)
        print("Case #%d: %s -> %d" % (case + 1, target, sol.openLock(deadends, target)))
