"""Ways to change what rules read. Each has a setting, an expression of `n`, and the change."""

# ruff: noqa: E501 (a case is a line)

from typing import NamedTuple

PREAMBLE = """
import abc, builtins, enum, functools, operator, sys, types
from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, defaultdict, deque, namedtuple
from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import astuple, dataclass, field, replace
from math import copysign
import numpy as np

class Base: step = 1
class Other: step = 2
class Thing(Base): pass

@dataclass(frozen=True)
class Frozen:
    step: object

@dataclass(frozen=True)
class Doubled(Frozen):
    def worth(self): return 2 * self.step

class Cell:
    def __init__(self, at): self.at = at
    def __eq__(self, other): return self.at == other.at
    def __hash__(self): return 0

Frozen.worth = lambda self: self.step
Pair = namedtuple("Pair", "a b")
Colour = enum.Enum("Colour", "RED GREEN")
one, two = Thing(), Thing()
things = (one, two)
"""


class Change(NamedTuple):
    setting: str
    step: str
    change: str


def _table(text):
    rows = [line.split(" ; ") for line in text.strip().splitlines()]
    return {name.strip(): Change(*(c.replace(" ⏎ ", "\n") for c in cells)) for name, *cells in rows}


CONTAINERS = _table("""
    the first of two empty sets ; A, B = set(), set() ; (n in A) + (n in B) ; A.add(9)
    the second of two empty sets ; A, B = set(), set() ; (n in A) + (n in B) ; B.add(9)
    an empty list beside an empty dict ; A, B = [], {} ; sum(A) + B.get(n, 0) ; A.append(1)
    an empty dict beside an empty deque ; A, B = {}, deque() ; A.get(n, 0) + sum(B) ; A[9] = 1
    the leaves of an adjacency list ; G = [[1], [], [], []] ; sum(G[n % 4]) ; G[1].append(3)
    the leaves of a dict of sets ; G = {k: set() for k in range(4)} ; len(G[n % 4]) ; G[1].add(3)
    empty bytearrays ; A, B = bytearray(), bytearray() ; len(A) + len(B) ; B.append(1)
    bytearrays of one equal byte ; A, B = bytearray(1), bytearray(1) ; A[0] + B[0] ; B[0] = 5
    a bytearray that is looped over ; A = bytearray(3) ; sum(b * n for b in A) ; A[1] = 1
    a list within tuples ; A = ((0, [1]), (1, [2])) ; A[n % 2][1][0] ; A[1][1][0] = 7
    True for 1 ; A = [1, 1] ; A[n % 2] is True ; A[1] = True
    a key of True for 1 ; A = {1: 0} ; sum(k is True for k in A) ; A.clear(); A[True] = 0
    minus zero for zero ; A = [0.0, 1.0] ; copysign(1, A[n % 2]) ; A[0] = -0.0
    a dict reordered ; A = {1: 0, 2: 0} ; next(iter(A)) ; A[1] = A.pop(1)
    an OrderedDict reordered ; A = OrderedDict({1: 0, 2: 0}) ; list(A)[n % 2] ; A.move_to_end(1)
    a set reordered ; A = {0}; A.add(8) ; next(iter(A)) ; A.clear(); A.add(8); A.add(0)
    a Counter ; A = Counter() ; A[n] ; A[9] += 1
    a default_factory ; A = defaultdict(int) ; A[n] ; A.clear(); A.default_factory = lambda: 3
    a factory for a factory ; A = defaultdict(list) ; A[n] == [] ; A.clear(); A.default_factory = int
    a value that a defaultdict made ; A = defaultdict(list) ; len(A[n]) ; A[9].append(1)
    a ChainMap ; A = ChainMap({}) ; len(A) ; A[1] = 1
    a UserList ; A = UserList([1]) ; sum(A) ; A.append(1)
    a ChainMap's maps ; A = ChainMap({9: 1}) ; A.get(n, 0) ; A.maps.insert(0, {9: 2})
    a UserDict's data ; A = UserDict() ; A.get(n, 0) ; A.data = {9: 1}
    a __missing__ that is added ; class D(UserDict): pass ⏎ A = D() ⏎ def f(n): ⏎  try: return A[n] ⏎  except KeyError: return 0 ; f(n) ; D.__missing__ = lambda self, key: 3
    the dict behind its keys ; D = {}; A = D.keys() ; n in A ; D[9] = 1
    the dict behind its items ; D = {9: 1}; A = [D.items(), {}.items()] ; sum(v for _, v in A[n % 2]) ; D[9] = 2
    an array in place ; A = np.zeros(4, int) ; A[n % 4] ; A[1] = 2
    an array through a view ; B = np.zeros(8, int); A = B[::2] ; A[n % 4] ; B[2] = 2
    an array's zeros ; A = np.zeros(2) ; copysign(1, A[n % 2]) ; A[1] = -0.0
    an array's shape ; A = np.zeros((2, 3)) ; len(A) ; A.resize((3, 2), refcheck=False)
    an array of letters ; A = np.array(["a", "b"]) ; A[n % 2] == "a" ; A[1] = "a"
""")

OBJECTS = _table("""
    __class__ ; pass ; one.step ; one.__class__ = Other
    __class__ in a table ; pass ; things[n % 2].step ; two.__class__ = Other
    __class__ under isinstance ; A = [[one], [two]] ; isinstance(A[n % 2][0], Base) ; two.__class__ = Other
    __class__ in a default ; def f(x=(one,)): return x[0].step ; f() ; one.__class__ = Other
    __class__ of a bound method ; Base.get = lambda self: self.step; f = one.get ; f() ; one.__class__ = Other
    __class__ of a frozen dataclass ; A = Frozen(1) ; A.worth() ; object.__setattr__(A, "__class__", Doubled)
    __bases__ ; pass ; one.step ; Thing.__bases__ = (Other,)
    __bases__ of a class that is called ; pass ; Thing().step ; Thing.__bases__ = (Other,)
    __bases__ under issubclass ; pass ; issubclass(Thing, Base) ; Thing.__bases__ = (Other,)
    __name__ ; pass ; len(type(one).__name__) ; Thing.__name__ = "T"
    an added __len__ ; pass ; 1 if one else 2 ; Thing.__len__ = lambda self: 0
    an added __len__ in a base ; pass ; bool(things[n % 2]) ; Base.__len__ = lambda self: 0
    an added __bool__ ; pass ; not one ; Thing.__bool__ = lambda self: False
    a __bool__ added to an enum ; pass ; bool(Colour.RED) ; Colour.__bool__ = lambda self: False
    an added __eq__ ; pass ; things[n % 2] == one ; Thing.__eq__ = lambda a, b: True
    an added __eq__ under in ; pass ; one in [two] ; Thing.__eq__ = lambda a, b: True
    an __eq__ added to a named tuple ; pass ; Pair(n, 1) == Pair(n, 2) ; Pair.__eq__ = lambda a, b: True
    an added __getattr__ ; pass ; getattr(one, "more", 0) ; Thing.__getattr__ = lambda self, name: 3
    a __getattr__ added to a named tuple ; pass ; getattr(Pair(n, 1), "c", 0) ; Pair.__getattr__ = lambda self, name: 3
    an added __getattribute__ ; pass ; one.step ; Thing.__getattribute__ = lambda self, name: 3
    an added __call__ ; pass ; callable(one) ; Thing.__call__ = lambda self: 0
    an added __repr__ ; pass ; len(repr(Colour.RED)) ; Colour.__repr__ = lambda self: "r"
    an added __init__ ; pass ; Thing().step ; Thing.__init__ = lambda self: setattr(self, "step", 5)
    an added __copy__ ; pass ; copy(one).step ; Thing.__copy__ = lambda self: Other()
    an added property ; one.step = 4 ; one.step ; Thing.step = property(lambda self: 7)
    a property of a metaclass ; class M(type): pass ⏎ class K(metaclass=M): step = 1 ; K.step ; M.step = property(lambda k: 7)
    a method that is overridden ; Base.get = lambda self: 1 ; one.get() ; Thing.get = lambda self: 2
    a class attribute ; pass ; one.step ; Base.step = 3
    an attribute that shadows the class's ; pass ; one.step ; one.step = 3
    a shadow in a table ; pass ; things[n % 2].step ; two.step = 3
    a shadow on a named tuple ; class P(Pair): step = 1 ⏎ A = [P(1, 2), P(3, 4)] ; A[n % 2].step ; A[1].step = 3
    an attribute that is deleted ; one.step = 3 ; one.step ; del one.step
    an attribute that vars shows ; pass ; len(vars(one)) ; one.more = 0
    a value that vars shows ; A = Cell(1) ; vars(A) == vars(Cell(n)) ; A.at = 9
    an attribute that was absent ; pass ; hasattr(one, "more") ; one.more = 0
    a slot that was empty ; class S: __slots__ = ("x",) ⏎ A = S() ; getattr(A, "x", 0) ; A.x = 3
    a field of a frozen dataclass ; A = [Frozen(1), Frozen(2)] ; [A[n % 2]][0] == Frozen(1) ; object.__setattr__(A[1], "step", 1)
    a field in a tuple that is searched ; A = (*map(Cell, range(8)),); B = Cell(9) ; B in A ; B.at = 3
    a field under repr ; @dataclass(eq=False) ⏎ class D: x: int ⏎ A = D(1) ; len(repr(A)) ; A.x = 100
    a global that __eq__ reads ; LAX = False; Frozen.__eq__ = lambda a, b: LAX or a.step == b.step ; Frozen(n) == Frozen(9) ; LAX = True
    a global that a searched __eq__ reads ; NEAR = 0; Cell.__eq__ = lambda a, b: abs(a.at - b.at) <= NEAR; A, B = (Cell(1),), Cell(2) ; B in A ; NEAR = 1
    __match_args__ ; def f(x): ⏎  match x: ⏎   case Pair(first): return first ; f(Pair(n, 1)) ; Pair.__match_args__ = ("b", "a")
    a virtual subclass ; class V(abc.ABC): pass ; isinstance(one, V) ; V.register(Thing)
    a class that becomes a sequence ; Thing.__len__ = lambda self: 0 ⏎ def f(x): ⏎  match x: ⏎   case []: return 1 ⏎  return 0 ; f(one) ; Sequence.register(Thing)
    a cached_property that is set ; class C: ⏎  @functools.cached_property ⏎  def x(self): return 1 ⏎ A = C() ; A.x ; A.x = 2
    the value of a member ; pass ; Colour.RED.value ; Colour.RED._value_ = 5
""")

FUNCTIONS = _table("""
    a global ; K = 1 ; K ; K = 2
    a global of True for 1 ; K = 1 ; K is True ; K = True
    a global of minus zero ; K = 0.0 ; copysign(1, K) ; K = -0.0
    a global that shadows a builtin ; pass ; abs(n - 9) ; abs = lambda x: 1
    a builtin that is uncovered ; abs = lambda x: 1 ; abs(n - 9) ; del abs
    __code__ ; f = lambda: 1 ; f() ; f.__code__ = (lambda: 2).__code__
    __defaults__ ; f = lambda x=1: x ; f() ; f.__defaults__ = (2,)
    a default in place ; f = lambda x=[]: len(x) + len(E); E = [] ; f() ; f.__defaults__[0].append(1)
    __kwdefaults__ ; f = lambda *, x=1: x ; f() ; f.__kwdefaults__ = {"x": 2}
    __kwdefaults__ in place ; f = lambda *, x=1: x ; f() ; f.__kwdefaults__["x"] = 2
    a cell ; f = (lambda x: lambda: x)(1) ; f() ; f.__closure__[0].cell_contents = 2
    the code of a property ; Thing.x = property(lambda self: 1) ; one.x ; Thing.x.fget.__code__ = (lambda self: 2).__code__
    a function in a table ; A = [abs, operator.neg] ; A[n % 2](n) ; A[1] = abs
    a module's attribute ; m = types.ModuleType("m"); m.x = 1 ; m.x ; m.x = 2
    an attribute that a module lacked ; m = types.ModuleType("m") ; getattr(m, "x", 0) ; m.x = 2
    a namespace's attribute ; m = types.SimpleNamespace(x=1) ; m.x ; m.x = 2
    the empty keywords of a partial ; E = {}; f = functools.partial(lambda x=1: x + len(E)) ; f() ; f.keywords["x"] = 2
    the keywords of a partial ; f = functools.partial(lambda x: x, x=1) ; f() ; f.keywords["x"] = 2
    the arguments of a partial ; f = functools.partial(abs, 1) ; f() ; f.__setstate__((abs, (2,), {}, None))
    a cache that is cleared ; K = 1; f = functools.cache(lambda n: K) ; f(n) ; K = 2; f.cache_clear()
    a cache filled meanwhile ; K = 1; f = functools.cache(lambda n: K) ; f(n) ; f.cache_clear(); K = 2; f(9); K = 1
    a list that a cache keeps ; f = functools.cache(lambda n: [n]) ; len(f(n)) ; f(9).append(1)
""")

CHANGES = CONTAINERS | OBJECTS | FUNCTIONS


def plant(name):
    """Return a case's expression as a function of `n`, and a function that makes its change."""
    setting, step, change = CHANGES[name]
    space = {"__name__": __name__}
    exec(f"{PREAMBLE}\n{setting}\ndef planted(n): return int({step}) % 97", space)
    return space["planted"], lambda: exec(change, space)
