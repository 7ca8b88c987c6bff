"""Users' classes and functions, and the parts of the standard library that serve them."""

from brushfire.compiler.library.objects import (  # noqa: F401
    caching,
    copying,
    enums,
    functions,
    instances,
    keywords,
    named_tuples,
    patterns,
    records,
)
