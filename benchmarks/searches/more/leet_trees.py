"""LeetCode: three questions on a tree of TreeNodes, with state on `self` and nodes as keys."""
import random
from collections import defaultdict
from functools import cache
from math import inf
from typing import Optional


class TreeNode:
    def __init__(self, val=0, left=None, right=None):
        self.val = val
        self.left = left
        self.right = right


class Solution:
    def maxPathSum(self, root: Optional[TreeNode]) -> int:
        self.ans = -inf

        def gain(node):
            if not node:
                return 0
            l, r = max(gain(node.left), 0), max(gain(node.right), 0)
            self.ans = max(self.ans, l + r + node.val)
            return node.val + max(l, r)

        gain(root)
        return self.ans

    def pathSum(self, root: Optional[TreeNode], targetSum: int) -> int:
        prefix = defaultdict(int)
        prefix[0] = 1

        def dfs(node, total):
            if node is None:
                return 0
            total += node.val
            res = prefix[total - targetSum]
            prefix[total] += 1
            res += dfs(node.left, total) + dfs(node.right, total)
            prefix[total] -= 1
            return res

        return dfs(root, 0)

    def rob(self, root: Optional[TreeNode]) -> int:
        @cache
        def dp(node, can_take):
            if not node:
                return 0
            skip = dp(node.left, True) + dp(node.right, True)
            return max(skip, node.val + dp(node.left, False) + dp(node.right, False)) if can_take else skip

        return dp(root, True)


def build(n):
    if n == 0:
        return None
    k = random.randrange(n)
    return TreeNode(random.randint(-20, 20), build(k), build(n - 1 - k))


random.seed(124)
for _ in range(12):
    root = build(30000)
    print(Solution().maxPathSum(root), Solution().pathSum(root, 8), Solution().rob(root))
