"""Codeforces: Dinic's flow from a template, with edges as lists, and all input read as bytes."""
import io
import random
import sys
from collections import deque

sys.setrecursionlimit(10**6)
random.seed(546)
N, M = 7000, 35000
text = f"{N} {M}\n" + "".join(f"{random.randint(1, N)} {random.randint(1, N)} {random.randint(1, 9)}\n" for _ in range(M))
sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()))


class Dinic:
    def __init__(self, n):
        self.n = n
        self.G = [[] for _ in range(n)]

    def add_edge(self, fr, to, cap):
        forward = [to, cap, None]
        forward[2] = backward = [fr, 0, forward]
        self.G[fr].append(forward)
        self.G[to].append(backward)

    def bfs(self, s, t):
        self.level = level = [None] * self.n
        level[s] = 0
        q = deque([s])
        while q:
            v = q.popleft()
            for w, cap, _ in self.G[v]:
                if cap and level[w] is None:
                    level[w] = level[v] + 1
                    q.append(w)
        return level[t] is not None

    def dfs(self, v, t, f):
        if v == t:
            return f
        while self.it[v] < len(self.G[v]):
            e = self.G[v][self.it[v]]
            w, cap, rev = e
            if cap and self.level[w] == self.level[v] + 1:
                d = self.dfs(w, t, min(f, cap))
                if d:
                    e[1] -= d
                    rev[1] += d
                    return d
            self.it[v] += 1
        return 0

    def flow(self, s, t):
        res = 0
        while self.bfs(s, t):
            self.it = [0] * self.n
            while f := self.dfs(s, t, float("inf")):
                res += f
        return res


data = iter(sys.stdin.buffer.read().split())
n, m = int(next(data)), int(next(data))
mf = Dinic(n + 2)
for _ in range(m):
    mf.add_edge(int(next(data)), int(next(data)), int(next(data)))
for i in range(1, n // 4):
    mf.add_edge(0, i, 25)
    mf.add_edge(n - i, n + 1, 25)
print(mf.flow(0, n + 1))
