"""The user's own search, run natively: `brushfire run`, `@native` and `%%native`.

A program starts in Python. A *site* is a place where a *region* of it begins: a call, a loop or a
statement. The `scheduler` finds the busy ones, has them compiled in the background, and runs each
as a transaction. `docs/regions.md` has the design.
"""
