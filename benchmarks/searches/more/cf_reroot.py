"""Codeforces: sums of distances in a tree, by deep recursion in a thread with a large stack."""
import io
import random
import sys
import threading

random.seed(1092)
N = 250000
sys.stdin = io.StringIO(f"{N}\n" + "".join(f"{max(1, v - random.randint(1, 30))} {v}\n" for v in range(2, N + 1)))

input = sys.stdin.readline


def main():
    n = int(input())
    adj = [[] for _ in range(n + 1)]
    for _ in range(n - 1):
        u, v = map(int, input().split())
        adj[u].append(v)
        adj[v].append(u)
    sz = [1] * (n + 1)
    dp = [0] * (n + 1)

    def dfs(u, p):
        for v in adj[u]:
            if v != p:
                dfs(v, u)
                sz[u] += sz[v]
                dp[u] += dp[v] + sz[v]

    def reroot(u, p):
        for v in adj[u]:
            if v != p:
                dp[v] = dp[u] + n - 2 * sz[v]
                reroot(v, u)

    dfs(1, 0)
    reroot(1, 0)
    print(min(dp[1:]), max(dp))


sys.setrecursionlimit(1 << 20)
threading.stack_size(1 << 27)
t = threading.Thread(target=main)
t.start()
t.join()
