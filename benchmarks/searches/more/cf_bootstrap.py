"""Codeforces: bridges, with the decorator that turns recursion into a stack of generators."""
import random
from types import GeneratorType


def bootstrap(f):
    stack = []

    def wrapped(*args, **kwargs):
        if stack:
            return f(*args, **kwargs)
        top = f(*args, **kwargs)
        while True:
            if type(top) is GeneratorType:
                stack.append(top)
                top = next(top)
            else:
                stack.pop()
                if not stack:
                    return top
                top = stack[-1].send(top)

    return wrapped


random.seed(118)
n, m = 160000, 240000
g = [[] for _ in range(n)]
for i in range(m):
    a, b = random.randrange(n), random.randrange(n)
    g[a].append((b, i))
    g[b].append((a, i))

tin = [0] * n
timer = 0
bridges = []


@bootstrap
def dfs(u, pe=-1):
    global timer
    timer += 1
    low = tin[u] = timer
    for v, e in g[u]:
        if e == pe:
            continue
        if tin[v]:
            low = min(low, tin[v])
        else:
            sub = yield dfs(v, e)
            if sub > tin[u]:
                bridges.append(e)
            low = min(low, sub)
    yield low


for u in range(n):
    if not tin[u]:
        dfs(u)
print(len(bridges))
print(*sorted(bridges)[:10])
