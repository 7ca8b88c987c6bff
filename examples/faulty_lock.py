"""Find the shortest run that lets two threads hold a lock at once.

    python examples/faulty_lock.py
    brushfire check examples/faulty_lock.py
    brushfire check examples/faulty_lock.py:peterson
    brushfire solve examples/faulty_lock.py:faulty

In Peterson's lock a thread raises its flag, and then gives way. The faulty lock does those two
things in the other order. `check` holds every state against `always`, and finding no fault proves
that the lock excludes, if each step is atomic. The goal is the state that must never happen, so
`solve` finds the same run.
"""

import brushfire as bf

RAISE_FLAG, GIVE_WAY, WAIT, RELEASE = range(4)
WORDS = ("raises its flag", "gives way", "takes the lock", "releases the lock")

# A state is each thread's next line, each thread's flag, and whose turn it is.
LINE, FLAG, TURN = 0, 2, 4


def both_hold_it(state):
    return state[LINE] == state[LINE + 1] == RELEASE  # which is each program's last line


def lock(program):
    def steps(state):
        for me in (0, 1):
            other, action = 1 - me, program[state[LINE + me]]
            if action == WAIT and state[FLAG + other] and state[TURN] == other:
                continue
            after = list(state)
            if action == RAISE_FLAG:
                after[FLAG + me] = 1
            elif action == GIVE_WAY:
                after[TURN] = other
            elif action == RELEASE:
                after[FLAG + me] = 0
            after[LINE + me] = (state[LINE + me] + 1) % len(program)
            yield tuple(after)

    def describe(before, after):
        me = 0 if before[LINE] != after[LINE] else 1
        return f"thread {me} {WORDS[program[before[LINE + me]]]}"

    def draw(state):
        return "lines {} {}, flags {} {}, turn {}".format(*state)

    return bf.Problem((0, 0, 0, 0, 0), steps, both_hold_it, describe=describe, draw=draw)


peterson = lock((RAISE_FLAG, GIVE_WAY, WAIT, RELEASE))
faulty = lock((GIVE_WAY, RAISE_FLAG, WAIT, RELEASE))

problem = faulty
always = {"one thread at a time": lambda state: not both_hold_it(state)}

if __name__ == "__main__":
    print("The faulty lock breaks when:", *bf.check(faulty, always).trace.steps, sep="\n  ")
    if verdict := bf.check(peterson, always):
        print(f"Peterson's lock holds in all {verdict.state_count} states.")
