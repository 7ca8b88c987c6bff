"""LeetCode: words on a board, with a trie of nested dicts that is pruned as they are found."""
import random
from typing import List


class Solution:
    def findWords(self, board: List[List[str]], words: List[str]) -> List[str]:
        root = {}
        for word in words:
            cur = root
            for ch in word:
                cur = cur.setdefault(ch, {})
            cur["end"] = word

        m, n = len(board), len(board[0])
        self.res = []

        def dfs(i, j, parent):
            ch = board[i][j]
            node = parent[ch]
            if "end" in node:
                self.res.append(node.pop("end"))
            board[i][j] = "*"
            for x, y in ((i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)):
                if 0 <= x < m and 0 <= y < n and board[x][y] in node:
                    dfs(x, y, node)
            board[i][j] = ch
            if not node:
                del parent[ch]

        for i in range(m):
            for j in range(n):
                if board[i][j] in root:
                    dfs(i, j, root)
        return self.res


random.seed(212)
board = [random.choices("abcd", k=26) for _ in range(26)]
words = ["".join(random.choices("abcd", k=random.randint(8, 14))) for _ in range(60000)]
found = Solution().findWords(board, words)
print(len(found), found[:3], found[-3:])
