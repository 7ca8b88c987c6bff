"""Templates of expressions, by the type of their result. `writer` explains the holes."""

from tests.search.compiler.generated.kinds import parse


def _rows(templates):
    return [
        (parse(result), template.strip())
        for result, text in templates.items()
        for line in text.strip().splitlines()
        for template in line.split(" ; ")
    ]


_NUMBERS = {
    "int": """
        `int` + `int` ; `int` - `int` ; `int` * `int` ; `int` + `#` ; `int` - `#` ; -`int` ; ~`int`
        `int` // `#` ; `int` % `#` ; `int` // -`#` ; `int` % -`#` ; `int` // (`int` or 1)
        `int` % (`int` or 3) ; `int` & `int` ; `int` | `int` ; `int` ^ `int` ; `int` >> `#`
        `int` << `int` % 5 ; `int` ** 2 ; `#` ** (`int` % 4) ; abs(`int`) ; `int`.bit_length()
        `int`.bit_count() ; bin(`int`).count("1") ; min(`int`, `int`) ; max(`int`, `int`, `#`)
        pow(`int`, `int` % 9, 1009) ; math.gcd(`int`, `int`) ; math.gcd(`int`, `int`, 12)
        math.lcm(`int`, `#`) ; math.isqrt(abs(`int`)) ; math.prod(`tuple[int]`[:3])
        (`int` * 6364136223846793005 + 1442695040888963407) % 300007 ; `big` % 1009
        (`@int` * `@int` * `@int` * `@int` + 1) // -4 % 300007 ; `big` & 255 ; `big`.bit_length()
        `bool` + `int` ; `bool` - `bool` ; int(`bool`) ; `intenum` + `int` ; `intenum`.value
        int(`float`) ; round(`float`) ; math.floor(`float`) ; math.ceil(`float`)
        int(`complex`.real) ; ord(`char`) ; int(str(`int`)) ; int(str(abs(`int`))[::-1])
        int(`@char`) if `@char`.isdigit() else `int` ; sum(map(int, str(abs(`int`))))
        len(`str`) ; len(`name`) ; len(`bytes`) ; len(`tuple[T]`) ; len(`list[T]`)
        len(`frozenset[H]`) ; len(`set[H]`) ; len(`dict[H, T]`) ; len(`=table[list[T]]`[`int` % 5])
        `str`.count(`char`) ; `str`.find(`str`) ; `str`.rfind(`char`) ; `word`.find(`char`, 1)
        `tuple[E]`.count(`E`) ; `list[E]`.count(`E`) ; sum(`tuple[int]`) ; sum(`bytes`)
        `@tuple[E]`.index(`@E`) if `@E` in `@tuple[E]` else -1 ; sum(`frozenset[int]`)
        sum(`int|T` for `v` in `tuple[T]`) ; sum(`bool|T` for `v` in `list[T]`)
        sum(`int|H` for `v` in `frozenset[H]`) ; sum(`dict[H, int]`.values())
        sum(1 for `v` in `set[H]` if `bool|H`) ; reduce(operator.xor, `tuple[int]`, 0)
        Counter(`tuple[H]`)[`H`] ; max(Counter(`str`).values(), default=0) ; len(Counter(`list[H]`))
        int(`=array`[`int` % 3, `int` % 4]) ; int(`=array`[`int` % 3][-1]) ; `=array`.shape[1]
        int(`=array`[`int` % 3, 1] * 3) ; `int` and `int` ; `opt[int]` or `int`
    """,
    "big": """
        `big` + `int` ; `big` - `big` ; `big` * `int` ; `big` * `big` % (2**61 - 1) ; -`big`
        `big` // (`int` or 7) ; `big` % (`big` or 5) ; `big` ^ `big` ; `big` & `big` ; `big` | `int`
        `big` >> `int` % 70 ; `int` << `int` % 70 ; abs(`big`) ; ~`big` ; `int` ** 13
        pow(`big`, 5, 2**61 - 1) ; pow(`int`, 65537, 2**64 - 59) ; `int` * 6364136223846793005
        `big` * 0x9E3779B97F4A7C15 & 2**64 - 1 ; divmod(`big`, -`#`)[0] ; math.gcd(`big`, `big`)
    """,
    "float": """
        `float` + `float` ; `float` - `int` ; `float` * `float` ; `int` / `#` ; `int` * 0.1
        `float` / (`float` or 2.0) ; `float` // `#` ; `float` % -1.5 ; abs(`float`) ; -`float`
        float(`int`) ; float(`big`) ; `big` / 3 ; math.sqrt(abs(`float`)) ; `complex`.imag
        abs(`complex`) ; math.hypot(`int`, `int`) ; `float` ** 2 ; float(`=array`[1, `int` % 4])
        `float` // (`float` or 1.5) ; `float` % (`float` or 1.5) ; divmod(`float`, -1.5)[`bool`]
        (`int` * 2e10 + 7e15) // 1.5 ; `float` * 0 ; `int` * -0.0 ; math.copysign(`float`, `float`)
        math.atan2(`float`, `float`) ; sum(`tuple[float]`, -0.0) ; round(`float`, `int` % 3)
        min(`float`, `float`) ; `complex`.real ; `=table[float]`[`int` % 5]
    """,
    "complex": """
        `complex` + `complex` ; `complex` - `int` ; `complex` * 1j ; `complex` * `complex`
        -`complex` ; complex(`int`, `int`) ; `complex`.conjugate() ; `int` + `int` * 1j
        `complex` / -1j ; `complex` / `#` ; `complex` ** 2 ; `float` - `complex` ; `complex` * -1
    """,
    "bool": """
        `int` `<` `int` ; `int` `<` `#` ; `int` % `#` == 0 ; 0 <= `int` < `int` ; `O` `<` `O`
        `int` `<` `int` ; `E` == `E` ; `E` != `E` ; `float` `<` `int` ; `big` `<` `float`
        `bool` == `int` ; `intenum` `<` `int` ; `bool` and `bool` ; `bool` or `bool`
        `bool` ^ `bool` ; not `T` ; bool(`T`) ; `!opt[T]` is None ; `!opt[T]` is not None
        `!enum` is `enum` ; `!enum` is not Suit.CLUB
        `!bool` is True ; isinstance(`opt[int]`, int) ; isinstance(`T`, (str, tuple))
        isinstance(`T`, int) ; `E` in `tuple[E]` ; `E` not in `list[E]` ; `E` in (`E`, `E`)
        `H` in `frozenset[H]` ; `H` in `=set[H]` ; `H` not in `set[H]` ; `H` in `dict[H, T]`
        `H` in `=dict[H, T]` ; `int` in range(1, `int`, `#`) ; `char` in `str` ; `str` in `str`
        `int` % 256 in `bytes` ; `frozenset[H]` `<` `frozenset[H]` ; `set[H]`.issubset(`tuple[H]`)
        `frozenset[H]`.isdisjoint(`set[H]`) ; `str`.startswith(`str`) ; `name`.endswith(("d", "e"))
        `str`.isalpha() ; `char`.isupper() ; `str`.islower() ; `str`.isdigit() ; `char`.isspace()
        any(`bool|T` for `v` in `tuple[T]`) ; all(`bool|T` for `v` in `list[T]`) ; all(`tuple[int]`)
        any(`v` `<` `O` for `v` in `frozenset[O]`) ; Counter(`str`) == Counter(`word`)
        all(`v` <= `w` for `v`, `w` in pairwise(`tuple[O]`)) ; bool(`=array`[`int` % 3, 2] > `int`)
    """,
    "enum": 'Suit("chs"[`int` % 3]) ; list(Suit)[`int` % 3] ; Suit[`enum`.name]',
    "intenum": "Level(`int` % 3) ; Level((`intenum` + 1) % len(Level))",
}

_TEXT = {
    "str": """
        `str` + `str` ; `str` + `char` ; `char` * (`int` % 4) ; `word` ; `name` ; `str`[`slice`]
        `str`[`slice`] ; `str`.upper() ; `name`.lower() ; `str`.swapcase() ; `str`.strip()
        `str`.lstrip("a") ; `str`.rstrip(".#") ; `str`.replace(`char`, `str`) ; `str`.zfill(4)
        `str`.replace(`str`, `char`, 1) ; `str`.removeprefix(`char`) ; `str`.ljust(3, ".")
        `str`.partition(`char`)[2] ; str(`int`) ; str(`bool`) ; "".join(sorted(`str`))
        "".join(reversed(`str`)) ; `char`.join(`list[str]`) ; "".join(`list[char]`) ; `enum`.name
        "".join(`char|char` for `v` in `str`) ; ",".join(map(str, `tuple[int]`))
        f"{`!int`}:{`!int`}" ; f"{`!int`:03d}" ; f"<{`!str`}>" ; f"{`!name`} {`!int`:>3}"
        f"{`!int`:b}" ; "%d-%s" % (`int`, `char`) ; "{}/{}".format(`char`, `int`)
    """,
    "word": """
        `word`[::-1] ; `@word`[1:] + `@word`[0] ; `char` + `word`[:2] ; `word`.upper()
        `word`.replace(`char`, `char`) ; "".join(sorted(`word`)) ; f"{`!int` % 1000:03}"
    """,
    "char": """
        `word`[`int` % 3] ; `name`[-1] ; (`str` + "x")[0] ; chr(97 + `int` % 26) ; `enum`.value
        "abc"[`int` % 3] ; str(`int` % 10) ; `char`.lower() ; max(`word`)
    """,
    "bytes": """
        `bytes` + `bytes` ; `bytes`[`slice`] ; bytes([`int` % 256, `#`]) ; `word`.encode()
        bytes(`int|int` & 255 for `v` in `bytes`) ; `bytes`.replace(b"a", b"")
    """,
}

_SEQUENCES = {
    "tuple[T]": """
        `tuple[T]` + (`T`,) ; (`T`, *`tuple[T]`) ; `tuple[T]` + `tuple[T]` ; `tuple[T]`[`slice`]
        `@tuple[T]`[:`@int`] + (`T`,) + `@tuple[T]`[`@int` + 1:] ; tuple(`list[T]`) ; (`T`, `T`)
        (`T`,) * (`int` % 3) ; tuple(`T|U` for `v` in `tuple[U]`) ; tuple(reversed(`tuple[T]`))
        tuple(`v` for `v` in `tuple[T]` if `bool|T`) ; tuple(chain(`tuple[T]`, `list[T]`))
        tuple(islice(`list[T]`, `int` % 4)) ; tuple(filter(lambda `v`: `bool|T`, `tuple[T]`))
        tuple(map(lambda `v`: `T|U`, `list[U]`)) ; tuple(`dict[H, T]`.values())
        tuple(takewhile(lambda `v`: `bool|T`, `tuple[T]`))
    """,
    "tuple[O]": "tuple(sorted(`tuple[O]`)) ; tuple(sorted(`frozenset[O]`))",
    "tuple[int]": """
        tuple(range(`int` % 5)) ; tuple(accumulate(`tuple[int]`)) ; divmod(`int`, `#`)
        tuple(range(`int` % 7, -1, -2)) ; tuple(`bytes`)
    """,
    "list[T]": """
        list(`tuple[T]`) ; [`T`, `T`] ; `list[T]` + [`T`] ; `list[T]`[`slice`] ; `list[T]`.copy()
        [`T`] * (`int` % 3) ; [`T|U` for `v` in `list[U]` if `bool|U`] ; [*`tuple[T]`, `T`]
        [`T|int` for `v` in range(`int` % 4)] ; [`T|int, U` for `v`, `w` in enumerate(`tuple[U]`)]
        [`T|T, U` for `v`, `w` in zip(`list[T]`, `tuple[U]`)] ; list(deque(`list[T]`, maxlen=2))
        [`T|H, U` for `v`, `w` in `dict[H, U]`.items()] ; sorted(`list[T]`, key=lambda `v`: `O|T`)
        [`w` for `v` in `tuple[tuple[T]]`[:2] for `w` in `v`] ; `=table[list[T]]`[`int` % 5]
        sorted(`tuple[T]`, key=lambda `v`: `int|T`, reverse=True)
        [`T|U, U` for `v`, `w` in combinations(`tuple[U]`[:3], 2)]
        [`T|U, int` for `v`, `w` in product(`tuple[U]`[:2], range(2))]
    """,
    "list[E]": "[`v` for `v`, _ in groupby(`tuple[E]`)]",
    "list[H]": """
        list(`dict[H, T]`) ; list(dict.fromkeys(`tuple[H]`)) ; list(Counter(`tuple[H]`).elements())
        [`v` for `v`, _ in Counter(`list[H]`).most_common(2)]
    """,
    "list[O]": "sorted(`list[O]`) ; sorted(`set[O]`, reverse=True) ; sorted(`dict[O, T]`)",
    "list[char]": "list(`str`) ; list(`word`)",
    "list[str]": "`str`.split() ; `str`.split(`char`)",
    "list[fixed[T, U]]": "list(zip(`list[T]`, `tuple[U]`))",
    "list[fixed[H, T]]": "list(`dict[H, T]`.items())",
    "fixed[int, int]": "divmod(`int`, `int` or 2)",
}

_COLLECTIONS = {
    "frozenset[H]": """
        `frozenset[H]` | {`H`} ; `frozenset[H]` - {`H`} ; `frozenset[H]` ^ {`H`}
        frozenset(`set[H]`) ; frozenset(`dict[H, T]`)
        `frozenset[H]` & `frozenset[H]` ; `frozenset[H]`.union(`tuple[H]`) ; frozenset(`tuple[H]`)
        `frozenset[H]`.difference(`list[H]`) ; frozenset(`H|K` for `v` in `frozenset[K]`)
        frozenset(`v` for `v` in `frozenset[H]` if `bool|H`) ; `frozenset[H]` - `=set[H]`
    """,
    "set[H]": """
        {`H`, `H`} ; set(`tuple[H]`) ; set(`frozenset[H]`) ; `set[H]` | `set[H]` ; `set[H]` - {`H`}
        `set[H]`.intersection(`list[H]`) ; {`H|T` for `v` in `list[T]`} ; {*`set[H]`, `H`}
        `set[H]`.symmetric_difference(`frozenset[H]`) ; set(`dict[H, T]`) ; `set[H]`.copy()
        `dict[H, T]`.keys() & `set[H]`
    """,
    "dict[H, T]": """
        {`H`: `T`} ; {`H`: `T`, `H`: `T`} ; {**`dict[H, T]`, `H`: `T`} ; `dict[H, T]` | `dict[H, T]`
        dict(zip(`tuple[H]`, `list[T]`)) ; {`v`: `T|H` for `v` in `tuple[H]`} ; dict(`dict[H, T]`)
        {`v`: `w` for `v`, `w` in `dict[H, T]`.items() if `bool|H, T`}
        dict.fromkeys(`list[H]`, `T`)
    """,
    "dict[H, int]": "dict(Counter(`tuple[H]`)) ; dict(Counter(`list[H]`) - Counter(`tuple[H]`))",
    "opt[T]": """
        `T` if `bool` else None ; `dict[H, T]`.get(`H`) ; `=dict[H, T]`.get(`H`) ; `T`
        next((`v` for `v` in `tuple[T]` if `bool|T`), None)
    """,
}

EXPRESSIONS = _rows(_NUMBERS | _TEXT | _SEQUENCES | _COLLECTIONS)

# These give a value of any type.
CHOICES = _rows(
    {
        "T": """
            `T` if `bool` else `T` ; `T` if `U` else `T` ; `=table[T]`[`int` % 5]
            (`T`, `T`)[`bool`] ; `=table[frozen[int, T]]`[`int` % 5].b
            `=table[table[T]]`[`int` % 5][-`#`] ; `=dict[H, T]`.get(`H`, `T`) ; deepcopy(`!T`)
            `!dict[H, T]`.get(`H`, `T`) ; `=defaultdict[H, T]`[`H`]
            `=table[object[T, name]]`[`int` % 5].a ; `T` if `!opt[T]` is None else `!opt[T]`
            `!tuple[T]`[`int` % len(`!tuple[T]`)] if `!tuple[T]` else `T`
            `!list[T]`[-1] if `!list[T]` else `T`
            min(`tuple[T]`, key=lambda `v`: `O|T`, default=`T`)
            max([`T`, *`list[T]`], key=lambda `v`: `int|T`)
        """,
        "O": "min(`O`, `O`) ; max(`tuple[O]`, default=`O`) ; min(`frozenset[O]`, default=`O`)",
    }
)

# These raise on some states.
UNGUARDED = _rows(
    {
        "T": "`tuple[T]`[`int`] ; `list[T]`[-`#`] ; `=table[T]`[`int`] ; `dict[H, T]`[`H`]",
        "O": "max(`tuple[O]`) ; min(`set[O]`)",
        "int": """
            `int` // `int` ; `int` % `int` ; 1 << `int` % 9 - 1 ; int(`str`) ; `bytes`[`int`]
            `tuple[E]`.index(`E`) ; `str`.index(`char`) ; `opt[int]` + 1 ; pow(`int`, -1, 12)
            int(`=array`[`int`, 0]) ; math.isqrt(`int`) ; ord(`str`)
        """,
        "float": "`float` / `int` ; math.sqrt(`float`)",
        "char": "`str`[`int`] ; chr(`int` % 60 - 3)",
        "bytes": "bytes([`int`])",
        "intenum": "Level(`int`)",
    }
)
