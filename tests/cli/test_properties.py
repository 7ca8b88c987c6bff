"""`brushfire check`, with properties of whole runs."""

import runpy

import pytest

from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"
LOCK = """
    yields = "label, state"
    def start(threads=3):
        return ("idle",) * threads
    def moves(at):
        for me, place in enumerate(at):
            onward = {"idle": "waiting", "waiting": "inside", "inside": "idle"}[place]
            if onward != "inside" or "inside" not in at:
                yield (me, onward), at[:me] + (onward,) + at[me + 1 :]
    def waits(at):
        return at[0] == "waiting"
    def enters(at):
        return at[0] == "inside"
    def crowded(at):
        return at.count("inside") > 1
    def thread(label):
        return label[0]
    served = waits, enters
"""


@pytest.mark.parametrize(
    ("source", "options", "broken"),
    [
        ("sometimes = enters", "", None),
        ("sometimes = [enters, crowded]", "", "crowded"),
        ("always = [thread, waits]", "", "waits"),
        ("eventually = {'asks': waits}", "", "asks"),
        ("eventually = waits; fair = thread", "", None),
        ("eventually = waits; fair = thread", "--no-fairness", "eventually"),
        ("leads_to = served; fair = thread", "", "leads_to"),
        ("leads_to = [served]; strongly_fair = thread", "", None),
        ("leads_to = [served]; strongly_fair = thread", "--fair thread", "waits leads to enters"),
        ("", "--sometimes enters --sometimes crowded", "crowded"),
        ("", "--eventually waits --fair thread", None),
        ("", "--leads-to waits,enters --fair thread", "waits leads to enters"),
        ("", "--leads-to served", "served"),
        ("", "--leads-to served --strongly-fair thread", None),
        ("both = {'in': served}", "--leads-to both", "in"),
        ("both = [enters, crowded]", "--sometimes both", "crowded"),
        ("sometimes = {'in': enters, 'two': crowded}; always = crowded", "--sometimes in", None),
    ],
)
def test_properties_come_from_the_file_or_are_named(run, model, source, options, broken):
    outcome = run("check", model(LOCK, source), *options.split(), "--json")
    assert (outcome.json["broken"], outcome.status) == (broken, int(broken is not None))


def test_a_fault_of_liveness_comes_with_its_loop(run):
    path = EXAMPLES / "spin_lock.py"
    out = run("check", path).out
    assert out.startswith("Broken: ann gets in, by a loop of 3 moves")
    assert out.index("ann asks") < out.index("repeat for ever") < out.index("bob enters")
    assert out.endswith("Only fair runs count.\n")
    assert "Every run counts" in run("check", path, "--no-fairness").out
    found = run("check", path, "--json").json
    assert (found["loop"], found["fairness"]) == (1, ["fair"])
    assert found["trace"]["states"][-1] == found["trace"]["states"][1] == ["waiting", "idle"]
    assert found["checked"]["leads_to"] == ["ann gets in"]


def test_all_that_holds_is_named(run):
    out = run("check", EXAMPLES / "spin_lock.py", "--strongly-fair", "thread").out
    assert out.splitlines()[:4] == [
        "Holds in all 8 states: one at a time, no failed assert.",
        "Holds in some state: ann_is_inside.",
        "Holds in every run: ann gets in.",
        "Only strongly fair runs count.",
    ]


def test_a_check_of_nothing_but_asserts_says_so(run, model):
    path = model(LOCK)
    assert "nothing to check but asserts" in run("check", path).out
    assert "nothing to check" not in run("check", path, "--deadlock").out


def test_a_start_that_is_a_function_takes_the_arguments(run, model):
    path = model(LOCK)
    assert [run("check", path, *n, "--json").json["state_count"] for n in ([], [2])] == [20, 8]
    assert "cannot call start" in run("check", path, 2, 2).err


def test_a_file_may_use_the_words_for_other_things(run, model):
    outcome = run("check", model(LOCK, "fair = 0.5; eventually = False; leads_to = thread"))
    assert outcome.status == 0
    assert "eventually is left out, as it is not a function but False" in outcome.err
    assert "leads_to is left out" in outcome.err


def test_a_cut_search_settles_no_more_than_it_saw(run, model):
    path = model(LOCK)
    unmet = run("check", path, "--sometimes", "enters", "--max-moves", 1, "--json")
    assert (unmet.status, unmet.json["limit"]) == (3, "max_moves")
    assert "not cut short" in run("check", path, "--eventually", "enters", "--max-moves", 1).out


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("eventually = {'in': enters}", "--eventually out", "no 'out': its properties are in"),
        ("", "--leads-to waits", "must be a pair"),
        ("", "--leads-to waits,leaves", "no function 'leaves'"),
        ("", "--eventually yields", "must be a function"),
        ("", "--eventually waits --fair who", "no function 'who'"),
        ("", "--fair thread", "bears only on eventually and leads_to"),
        ("", "--fair thread --no-fairness", "cannot be used together"),
        ("eventually = waits; fair = True", "", "fair must be a function"),
        ("eventually = waits; fair = lambda label: label[2]", "", "line 20: IndexError"),
    ],
)
def test_a_mistake_is_bad_input(run, model, source, options, message):
    outcome = run("check", model(LOCK, source), *options.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_the_faulty_lock_breaks_its_invariant_and_petersons_does_not(run):
    path = EXAMPLES / "faulty_lock.py"
    found = run("check", path, "--json").json
    assert (found["broken"], found["trace"]["length"]) == ("one thread at a time", 6)
    assert run("check", f"{path}:peterson").status == 0


@pytest.mark.parametrize(
    "arguments", ["check", "check --sometimes sometimes", "explore --goals", "game"]
)
def test_control_characters_are_spelt_out(run, model, arguments):
    path = model(r"""
        start, goal, yields = 0, 0, "label, state"
        moves = lambda n: [("\x1b[2J", n + 1 if n < 2 else 1)]
        draw = lambda n: f"\a{n}"
        sometimes = eventually = {"\x1b[2J": lambda n: n == 0}
        leads_to = {"\x1b[2J\a": (bool, lambda n: n == 0)}
    """)
    command, *options = arguments.split()
    out = run(command, path, *options).out
    assert r"\x1b[2J" in out
    assert not {"\x1b", "\a"} & set(out)


def test_the_spin_lock_runs_alone(capsys):
    runpy.run_path(str(EXAMPLES / "spin_lock.py"), run_name="__main__")
    fair, strongly_fair = capsys.readouterr().out.split("With a strongly fair scheduler")
    assert ("Broken: ann gets in" in fair, "holds in 8 states" in strongly_fair) == (True, True)
