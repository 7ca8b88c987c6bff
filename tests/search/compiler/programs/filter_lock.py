"""Peterson's lock for three processes, as a dict of variables and guarded commands."""

N = 3
start = {"pc": ["idle"] * N, "level": [0] * N, "victim": [None] * N}


def update(state, **changes):
    new = {name: list(values) for name, values in state.items()}
    for name, (index, value) in changes.items():
        new[name][index] = value
    return new


def moves(s):
    for p in range(N):
        pc, level = s["pc"][p], s["level"][p]
        if pc == "idle":
            yield update(s, pc=(p, "raise"))
        elif pc == "raise":
            yield update(s, pc=(p, "defer"), level=(p, level + 1))
        elif pc == "defer":
            yield update(s, pc=(p, "wait"), victim=(level, p))
        elif pc == "wait":
            if s["victim"][level] != p or all(s["level"][q] < level for q in range(N) if q != p):
                yield update(s, pc=(p, "critical" if level == N - 1 else "raise"))
        else:
            yield update(s, pc=(p, "idle"), level=(p, 0))


def key(s):
    return tuple(tuple(v) for v in s.values())


def goal(s):
    return s["pc"].count("critical") > 1
