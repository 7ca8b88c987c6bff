"""Two threads of a toy assembly language, parsed as they run, in every interleaving."""

CODE = """
load a count
add a 1
store a count
add n -1
jnz n -4
""".strip().splitlines()


class Thread:
    __slots__ = ("pc", "regs")

    def __init__(self, pc=0, regs=None):
        self.pc = pc
        self.regs = regs or {"a": 0, "n": 3}

    @property
    def halted(self):
        return self.pc >= len(CODE)

    def run(self, memory):
        op, reg, arg = CODE[self.pc].split()
        regs, jump = dict(self.regs), 1
        if op == "load":
            regs[reg] = memory[arg]
        elif op == "store":
            memory = {**memory, arg: regs[reg]}
        elif op == "add":
            regs[reg] += int(arg)
        elif op == "jnz":
            jump = int(arg) if regs[reg] else 1
        else:
            raise ValueError(f"unknown instruction {op!r}")
        return Thread(self.pc + jump, regs), memory


start = ([Thread(), Thread()], {"count": 0})


def moves(state):
    threads, memory = state
    for i, thread in enumerate(threads):
        if not thread.halted:
            after = threads[:]
            after[i], shared = thread.run(memory)
            yield after, shared


def key(state):
    threads, memory = state
    return tuple((t.pc, *t.regs.values()) for t in threads), memory["count"]


def goal(state):
    return all(t.halted for t in state[0]) and state[1]["count"] == 2
