"""Codeforces: many tests, each read inside `solve`, and a 0-1 search on a flat grid."""
import io, random, sys
from collections import deque

random.seed(1063)
tests = ["300"]
for _ in range(300):
    h, w = random.randint(30, 90), random.randint(30, 90)
    tests.append(f"{h} {w}")
    tests += ["".join(random.choices(".#", k=w)) for _ in range(h)]
sys.stdin = io.StringIO("\n".join(tests) + "\n")

input = lambda: sys.stdin.readline().rstrip()
II = lambda: int(input())
MII = lambda: map(int, input().split())
INF = 1 << 60


def solve():
    n, m = MII()
    g = [input() for _ in range(n)]
    dist = [INF] * (n * m)
    dist[0] = 0
    dq = deque([0])
    while dq:
        u = dq.popleft()
        x, y = divmod(u, m)
        for dx, dy in zip((1, 0, -1, 0), (0, 1, 0, -1)):
            nx, ny = x + dx, y + dy
            if nx < 0 or ny < 0 or nx >= n or ny >= m: continue
            v = nx * m + ny
            c = g[nx][ny] == '#'
            if dist[v] > dist[u] + c:
                dist[v] = dist[u] + c
                if c: dq.append(v)
                else: dq.appendleft(v)
    sys.stdout.write(str(dist[-1]) + "\n")


for _ in range(II()):
    solve()
