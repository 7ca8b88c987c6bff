"""Random rules over all that should compile, compared with Python.

A seed picks a type of state (`kinds`). `writer` then writes rules for it, from the typed templates
in `expressions` and `statements`, and `rules` makes a module of them. `trials` compares each with
Python, in child processes, and again after one of the `changes` to what the rules read.
For a long run, and to look into one seed:

    python -m tests.search.compiler.generated --first 0 --count 10000 --jobs 2
    python -m tests.search.compiler.generated --show 1234
"""
