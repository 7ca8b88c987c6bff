"""Python to machine code. `pipeline.py` shows the stages, and each has a folder.

Compiled code means what the Python means, or else it stops and leaves that work to Python. What it
could not do alike is refused while compiling, with the line and the reason.
"""
