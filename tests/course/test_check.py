import pytest

from brushfire.course.check import sandbox, scenes

SOLUTION = """
import random
import poc_grid
import poc_queue
import poc_zombie_gui

OBSTACLE, HUMAN, ZOMBIE = 5, 6, 7

class Apocalypse(poc_grid.Grid):
    def __init__(self, height, width, obstacle_list=None, zombie_list=None, human_list=None):
        poc_grid.Grid.__init__(self, height, width)
        for row, col in obstacle_list or []:
            self.set_full(row, col)
        self._zombies = list(zombie_list or [])
        self._humans = list(human_list or [])

    def clear(self):
        poc_grid.Grid.clear(self)
        self._zombies, self._humans = [], []

    def add_zombie(self, row, col):
        self._zombies.append((row, col))

    def add_human(self, row, col):
        self._humans.append((row, col))

    def num_zombies(self):
        return len(self._zombies)

    def num_humans(self):
        return len(self._humans)

    def zombies(self):
        yield from self._zombies

    def humans(self):
        yield from self._humans

    def compute_distance_field(self, entity_type):
        far = self._grid_height * self._grid_width
        field = [[far] * self._grid_width for _ in self._cells]
        boundary = poc_queue.Queue()
        for row, col in {HUMAN: self._humans, ZOMBIE: self._zombies}[entity_type]:
            field[row][col] = 0
            boundary.enqueue((row, col))
        while len(boundary):
            row, col = boundary.dequeue()
            for r, c in self.four_neighbors(row, col):
                if self.is_empty(r, c) and field[r][c] == far:
                    field[r][c] = field[row][col] + 1
                    boundary.enqueue((r, c))
        return field

    def choose(self, here, others, field, best):
        cells = [here] + [cell for cell in others if self.is_empty(*cell)]
        value = best(field[r][c] for r, c in cells)
        return random.choice([(r, c) for r, c in cells if field[r][c] == value])

    def move_humans(self, field):
        self._humans = [self.choose(h, self.eight_neighbors(*h), field, max) for h in self._humans]

    def move_zombies(self, field):
        self._zombies = [self.choose(z, self.four_neighbors(*z), field, min) for z in self._zombies]

poc_zombie_gui.run_gui(Apocalypse(30, 40))
"""


@pytest.fixture(autouse=True)
def fewer_scenes(request, monkeypatch):
    """Save time, except in the tests that ask for `every_scene`."""
    if "every_scene" not in request.fixturenames:
        monkeypatch.setattr(scenes, "_TINY_SHAPES", [(1, 1), (1, 2), (1, 3)])
        monkeypatch.setattr(scenes, "_RANDOM_SCENES", 5)


@pytest.fixture
def every_scene():
    """See `fewer_scenes`."""


def altered(*changes):
    program = SOLUTION
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in program
        program = program.replace(old, new)
    return program


CLIMBING = ("if self.is_empty(*cell)]", "if self.is_empty(*cell) or best is max]")
DIAGONAL = ("four_neighbors(*z)", "eight_neighbors(*z)")
EIGHT_WAY = ("four_neighbors(row, col)", "eight_neighbors(row, col)")
RESTLESS = ("[here] + [cell", "[cell", "is_empty(*cell)]", "is_empty(*cell)] or [here]")
REORDERED = ("for h in self._humans]", "for h in self._humans][::-1]")
ADDING = ["state:adding agents"]


@pytest.mark.parametrize(
    "program",
    [
        SOLUTION,
        altered("Apocalypse", "Zombie", "5, 6, 7", "'obstacle', 'human', 'zombie'"),
        altered("random.choice(", "min(", "return field", "print(field); return tuple(field)"),
        "import poc_zombie\nclass Mine(poc_zombie.Zombie): pass",
    ],
    ids=["later edition", "earlier edition", "chatty with fixed ties", "the kit's own"],
)
def test_a_correct_solution_passes(course, every_scene, program):
    done = course(program, "--check")
    assert (done.status, done.err, len(done.out.splitlines())) == (0, "", 1)
    assert "in mine.py follows the rules" in done.out


@pytest.mark.parametrize(
    ("changes", "kinds", "words", "area"),
    [
        (CLIMBING, ["human-wall"], "check `is_empty` before moving", 2),
        (DIAGONAL, ["zombie-diagonal"], "moved diagonally", 4),
        (EIGHT_WAY, ["field-eight-way"], "is eight-way", 4),
        (RESTLESS, ["human-stay", "zombie-stay"], "stay put", 2),
        (REORDERED, ["human-order"], "reordered the humans", 3),
        (("from self._zombies", "from sorted(self._zombies)"), None, "were reordered", 2),
        (("eight_neighbors(*h)", "four_neighbors(*h)"), None, "use `eight_neighbors`", 4),
        (("self.is_empty(r, c) and ", ""), ["field-walls"], "goes through walls", 2),
        (("far = self._grid_height *", "far = 99 *"), ["field-far"], "height × width (1)", 1),
        (("in self._humans]", "in self._humans]; self._humans.sort()"), None, "reordered", 3),
        (("self._humans = [self.ch", "_ = [self.ch"), ["human-still"], "humans never move", 2),
        (("field, max)", "field, min)"), None, "choose the largest", 2),
        ((" for _ in self._cells]", "] * len(self._cells)"), ["field-rows"], "one list", 2),
        (("field[row][col] + 1", "field[row][col]"), ["field-distance"], "is wrong", 2),
        (("_zombies.append((row, col))", "_zombies.append((0, 0))"), ADDING, "adding", 2),
        (("        poc_grid.Grid.__init__(self, height, width)\n", ""), None, "Begin your", 1),
        (("return field", "pass"), ["field-shape"], "list of rows", 1),
        (("in self._humans]", "in set(self._humans)]"), None, "one (row, col) for each human", 1),
        (("        poc_grid.Grid.clear(self)\n", ""), None, "after `clear`, the walls", 1),
        (("return len(self._humans)", "return 0"), ["num_humans"], "wrong number", 1),
        (
            ("zombie_list=None", "zombie_list=[]", "list(zombie_list or [])", "zombie_list"),
            ["shared"],
            "an earlier one",
            1,
        ),
        (
            ("boundary = poc", "self.f = field = getattr(self, 'f', field); boundary = poc"),
            ["field-stale"],
            "start each search with a new",
            1,
        ),
    ],
)
def test_a_fault_is_named_on_its_smallest_grid(course, changes, kinds, words, area):
    scenes._TINY_SHAPES += [(2, 2)] * (area == 4)
    done = course(altered(*changes), "--check", "--json")
    faults = done.json["faults"]
    assert (done.status, done.json["correct"]) == (1, False)
    assert kinds in (None, [fault["kind"] for fault in faults])
    assert words in faults[0]["message"]
    assert faults[0]["scene"]["height"] * faults[0]["scene"]["width"] == area


def test_a_fault_is_drawn_beside_what_was_expected(course, every_scene):
    assert (
        course(altered(*EIGHT_WAY), "--check").out
        == """Apocalypse in mine.py has 1 fault.

1. the humans' distance field is eight-way: spread it with `four_neighbors`

   grid (2 × 2)    expected    happened
   H .             0 1         0 1
   . .             1 2         1 1

   arguments: (2, 2, [], [], [(0, 0)])

# is a wall, Z a zombie and H a human. A cell is (row, col), from the top left.
"""
    )


def test_several_faults_are_told_apart(course, every_scene):
    done = course(altered(*CLIMBING, *DIAGONAL, *EIGHT_WAY, *REORDERED), "--check", "--json")
    kinds = {fault["kind"] for fault in done.json["faults"]}
    assert kinds == {"field-eight-way", "human-wall", "human-order", "zombie-diagonal"}


def test_a_fault_that_needs_a_large_grid_is_shrunk_to_the_least_that_shows_it(course):
    done = course(
        altered("field[row][col] + 1", "min(field[row][col] + 1, 8)"), "--check", "--json"
    )
    scene = done.json["faults"][0]["scene"]
    assert scene["height"] + scene["width"] <= 11
    assert len(scene["zombies"] + scene["humans"]) == 1


def test_an_exception_is_reported_once_with_its_line(course):
    done = course(altered("_ in self._cells", "_ in xrange(height)"), "--check")
    assert done.status == 1
    assert "has 1 fault." in done.out
    assert "`compute_distance_field` raised NameError" in done.out
    assert "line 41:  field = [[far] * self._grid_width for _ in xrange(height)]" in done.out


def test_a_solution_in_python_2_passes(course):
    halved = altered("[col] + 1", "[col] + 3 / 2")
    assert course(halved + "print 'done'", "--check").status == 0
    assert course(halved, "--check", "--python2").status == 0
    assert course(halved, "--check").status == 1


KEEPING = (
    "        self._zombies = list(",
    "        self.kept = list(obstacle_list or [])\n        self._zombies = list(",
)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("self.is_empty(r, c)", "(r, c) not in self.kept", "after set_full(0, "),
        ("self.is_empty(r, c)", "self.is_empty(r, c) and (r, c) not in self.kept", "after clear()"),
        ("self.is_empty(*cell)", "cell not in self.kept", "`move_humans` still went by the old"),
    ],
)
def test_going_by_the_constructors_walls_is_a_fault(course, old, new, words):
    done = course(altered(*KEEPING, old, new), "--check", "--json")
    fault = done.json["faults"][0]
    assert (done.status, words in fault["message"]) == (1, True)
    assert fault["expected"] != fault["happened"]


def test_taking_the_largest_distance_for_a_wall_is_named(course, every_scene):
    by_distance = "if field[cell[0]][cell[1]] != self._grid_height * self._grid_width]"
    done = course(altered("if self.is_empty(*cell)]", by_distance), "--check", "--json")
    [fault] = done.json["faults"]
    assert "for a wall, because its distance is height × width (4)" in fault["message"]


def test_one_who_uses_eight_neighbors_is_not_told_to(course, every_scene):
    shy = "if self.is_empty(*cell) and self.is_empty(here[0], cell[1])]"
    done = course(altered("if self.is_empty(*cell)]", shy), "--check")
    assert (done.status, "eight_neighbors" in done.out) == (1, False)


@pytest.mark.parametrize(
    "loop",
    [
        (" and field[r][c] == far", ""),
        ("return field", "while True:\n            try: far += 1\n            except: pass"),
        ("yield from self._zombies", "while True: yield (0, 0)"),
    ],
)
def test_an_endless_loop_is_reported_with_its_place(course, loop):
    done = course(altered(*loop), "--check")
    assert done.status == 1
    assert "has 1 fault." in done.out
    assert "endless loop. It was stopped here:\n     mine.py, line " in done.out


def test_a_call_that_hangs_outside_python_is_stopped(course, monkeypatch):
    start = sandbox.Sandbox.load

    def start_then_hurry(self):
        found = start(self)
        monkeypatch.setattr(sandbox, "MOST_SECONDS", 1.5)
        return found

    monkeypatch.setattr(sandbox.Sandbox, "load", start_then_hurry)
    done = course(altered("return field", "__import__('time').sleep(999)"), "--check")
    assert "`compute_distance_field` was stopped after 1.5 seconds" in done.out


def test_a_call_that_eats_memory_is_stopped(course, monkeypatch):
    monkeypatch.setattr(sandbox, "MOST_BYTES", 100_000_000)
    hoard = "hoard = b'x' * 200_000_000; __import__('time').sleep(999)"
    assert "100 MB of memory" in course(altered("return field", hoard), "--check").out


@pytest.mark.parametrize(
    ("ending", "words"),
    [("exit()", "raised SystemExit"), ("__import__('os')._exit(0)", "made Python stop")],
)
def test_a_method_that_ends_the_program_fails(course, ending, words):
    done = course(altered("return field", ending), "--check")
    assert (done.status, words in done.out) == (1, True)


def test_an_error_below_the_class_does_not_hide_the_classs_faults(course):
    done = course(altered(*DIAGONAL) + "input()", "--check")
    assert "running the file raised EOFError" in done.out
    assert "moved diagonally" in done.out


def test_a_file_that_does_not_compile_fails(course):
    done = course(SOLUTION + "print 'done' 1", "--check")
    assert (done.status, "1. SyntaxError: invalid syntax\n" in done.out) == (1, True)


@pytest.mark.parametrize("program", ["x = 1", "from poc_zombie import Apocalypse"])
def test_a_file_with_no_class_of_its_own_is_bad_input(course, program):
    done = course(program, "--check")
    assert (done.status, "no zombie class of its own" in done.err) == (2, True)
