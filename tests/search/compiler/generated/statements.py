"""Templates of statements. `writer` explains the holes, and `⏎` stands for a new line."""

# ruff: noqa: E501 (a template is a line)


def _rows(text):
    return [line.strip().replace(" ⏎ ", "\n") for line in text.strip().splitlines()]


BRANCHES = _rows("""
    if `bool`: `block`
    if `bool`: `block` ⏎ else: `block`
    if `T`: `block` ⏎ elif `bool`: `block`
    if (`v` := `int`) > `#`: `block|int`
    if (`v` := `opt[T]`) is not None: `block|T`
    try: `~T` = `=dict[H, T]`[`H`] ⏎ except KeyError: `block`
    try: `v` = `tuple[T]`[`int`] ⏎ except IndexError: `block` ⏎ else: `block|T`
    try: `v` = `dict[H, list[T]]`[`H`][0] ⏎ except LookupError: pass ⏎ else: `block|T`
    try: `~int` = `list[E]`.index(`E`) ⏎ except (ValueError, IndexError): `block`
    match `int`: ⏎  case 0 | 1: `block` ⏎  case `v` if `bool|int`: `block|int`
    match `bool`: ⏎  case True: `block` ⏎  case _: `block`
    match `opt[T]`: ⏎  case None: `block` ⏎  case `v`: `block|T`
    match `enum`: ⏎  case Suit.CLUB: `block` ⏎  case Suit.HEART | Suit.SPADE: `block`
    match `name`, `T`: ⏎  case "red" | "off", `v`: `block|T`
    match `tuple[T]`: ⏎  case []: `block` ⏎  case [`v`, *`w`]: `block|T, list[T]`
    match `list[T]`: ⏎  case [`v`, `w`] | [`v`, _, `w`]: `block|T, T`
    match `opt[int]`: ⏎  case int(`v`): `block|int`
    match `dict[name, T]`: ⏎  case {"red": `v`}: `block|T`
    match `named[int, T]`: ⏎  case `class named[int, T]`(0 | 1 | 2, `v`): `block|T`
    match `frozen[T, U]`: ⏎  case `class frozen[T, U]`(b=`v`) if `bool|U`: `block|U`
    if `!tuple[T]`: ⏎  *`v`, `w` = `!tuple[T]` ⏎  if `bool|list[T], T`: `block|list[T], T`
""")

LOOPS = _rows("""
    for `v` in range(`int` % 5): `loop|int`
    for `v` in (-1, 0, 1): `loop|int`
    for `v` in `tuple[T]`: `loop|T`
    for `v` in `list[T]`: `loop|T` ⏎ else: `block`
    for `v` in `str`: `loop|char`
    for `v` in Suit: `loop|enum`
    for `v` in `=table[T]`: `loop|T`
    for `v`, `w` in `=table[fixed[T, U]]`: `loop|T, U`
    for `v`, `w` in enumerate(`list[T]`, `#`): `loop|int, T`
    for `v`, `w` in zip(`tuple[T]`, `list[U]`): `loop|T, U`
    for `v`, `w` in `dict[H, T]`.items(): `loop|H, T`
    for `v`, `w` in permutations(`tuple[T]`[:3], 2): `loop|T, T`
    for `v` in combinations(`tuple[T]`[:4], `int` % 3): `loop|tuple[T]`
    for `v` in sorted(`frozenset[O]`): `loop|O`
    `v` = `int` % 20 ⏎ while `v` > 0: ⏎  `v` //= 2 ⏎  if `bool|int`: `loop|int`
    `v` = `list[T]`[:4] ⏎ while `v`: ⏎  `w` = `v`.pop() ⏎  if `bool|list[T], T`: `loop|list[T], T`
    `v` = 0 ⏎ while `v` < 4 and `bool|int`: ⏎  `v` += 1 ⏎  if `v` != 2: `loop|int` ⏎ else: `block`
    for `v` in `frozenset[H]`: ⏎  if `bool|H`: `move|H`
    for `v` in `set[H]`: `move|H`
    `w` = [1, `int`, 2] ⏎ for `v` in `set[int]`: ⏎  `w`[`v` % 3] += 7 ⏎  if `v` != 4: `move|int` ⏎  `w`[`v` % 3] -= 7 + (`w`[0] == 2)
    for `v` in `=table[set[H]]`[`int` % 5]: `move|H`
""")

# None of these can make a value grow without limit, so they are safe in loops.
CHANGES = _rows("""
    `~int` = (`~int` * 3 + `int`) % 101
    `~int` ^= `int` & 63
    `~bool` = `bool`
    `~str` = (`~str` + `str`)[-5:]
    if len(`~list[T]`) < 6: `~list[T]`.append(`T`)
    if len(`~list[T]`) < 6: `~list[T]`.insert(`int`, `T`)
    if len(`~list[T]`) < 4: `~list[T]` += `tuple[T]`[:2]
    if `~list[T]`: `~list[T]`[`int` % len(`~list[T]`)] = `!T`
    if `~list[int]`: `~list[int]`[-1] += `#`
    if `~list[T]`: `~list[T]`[0], `~list[T]`[-1] = `~list[T]`[-1], `~list[T]`[0]
    if `~list[T]`: `~T` = `~list[T]`.pop(`int` % len(`~list[T]`))
    if `@E` in `~list[E]`: `~list[E]`.remove(`@E`)
    del `~list[T]`[`slice`]
    `~list[T]`.reverse()
    `~list[O]`.sort()
    `~set[H]`.discard(`H`)
    `~set[H]` -= `frozenset[H]`
    if len(`~set[H]`) < 6: `~set[H]`.add(`H`)
    `~dict[H, T]`.pop(`H`, None)
    if `@H` in `~dict[H, T]`: `~dict[H, T]`[`@H`] = `!T`
    `~object[int, T]`.a += `#`
""")

STEPS = _rows("""
    `let T` = `T`
    `let T` = `T`
    `let int` = `int`
    `let T`, `let U` = `fixed[T, U]`
    `let T`, `let U` = `named[T, U]`
    `let char`, _, `let char` = `word`
    `let T`, *`let list[T]` = (`T`, *`tuple[T]`)
    `~T` = `fresh T`
    `~int` += `int`
    `~big` *= `int`
    `~str` += `char`
    `~tuple[T]` += (`T`,)
    `~frozenset[H]` |= {`H`}
    `~list[T]`.append(`T`)
    `~list[T]`.extend(`tuple[T]`)
    `~list[T]`[`#`:] = `list[T]`
    `~list[T]`.sort(key=lambda `v`: `int|T`)
    `own list[T]` = `~list[T]`
    `own set[H]` = `~set[H]`
    `own dict[H, T]` = `~dict[H, T]`
    `v` = `~list[T]` ⏎ `v`.append(`T`) ⏎ `let bool` = `v` is `~list[T]`
    `v` = [`~list[T]`] * 2 ⏎ `v`[0].append(`T`) ⏎ `let list[list[T]]` = `v`
    `v` = deepcopy(`list[list[T]]`) ⏎ for `w` in `v`: `w`.reverse() ⏎ `let list[list[T]]` = `v`
    `~set[H]`.add(`H`)
    `~set[H]`.update(`tuple[H]`)
    `~set[H]` ^= {`H`}
    `~dict[H, T]`[`H`] = `T`
    `~dict[H, T]`.update(`dict[H, T]`)
    `let T` = `~dict[H, T]`.setdefault(`H`, `T`)
    `~dict[H, int]`[`@H`] = `~dict[H, int]`.get(`@H`, 0) + 1
    if `@H` in `~dict[H, T]`: del `~dict[H, T]`[`@H`]
    `~object[T, U]`.b = `U`
    `v` = `~object[T, U]` ⏎ `v`.a = `T`
    `v` = deque(`list[T]`) ⏎ `v`.rotate(`int`) ⏎ `v`.appendleft(`T`) ⏎ `let list[T]` = list(`v`)
    `v` = deque(`tuple[T]`) ⏎ `v`.append(`T`) ⏎ `let T` = `v`.popleft()
    `v` = Counter(`tuple[H]`) ⏎ `v`[`H`] -= 1 ⏎ `let dict[H, int]` = dict(`v`)
    `v` = Counter(`str`) ⏎ `v`.update(`word`) ⏎ `let int` = `v`[`char`] + `v`.total()
    `v` = defaultdict(list) ⏎ `v`[`H`].append(`T`) ⏎ `let list[T]` = `v`[`H`]
    `v` = sorted(`list[O]`) ⏎ heappush(`v`, `O`) ⏎ `let O` = heappop(`v`)
    `w` = 0 ⏎ for `v` in `frozenset[H]`: `w` += `int|H` ⏎ `let int` = `w`
    `w` = [`T`] * 5 ⏎ for `v` in `frozenset[int]`: `w`[`v` % 5] = `T|int` ⏎ `let list[T]` = `w`
    `w` = [[0, 0], [1, 1]] ⏎ for `v` in `set[int]`: `w`[`v` % 2][`v` > 3] = `v` ⏎ `let list[list[int]]` = `w`
    `v` = UserList(`list[E]`) ⏎ `v`.append(`E`) ⏎ `let int` = `v`.count(`E`) + len(`v`[1:])
    `v` = UserDict(`dict[H, T]`) ⏎ `v`[`H`] = `T` ⏎ `let dict[H, T]` = dict(`v`)
    `let opt[T]` = ChainMap(`dict[H, T]`, `=dict[H, T]`).get(`H`)
    `let bool` = (`H`, `E`) in `=dict[H, E]`.items()
    `let bool` = vars(`object[int, E]`) == `object[int, E]`.__dict__
    `let int` = hashlib.md5(`bytes`).digest()[`int` % 16]
    `let int` = int(turned(`complex`)[`int` % 2].real)
    `w` = set() ⏎ for `v` in `set[H]`: `w`.add(`K|H`) ⏎ `let set[K]` = `w`
""")

# Python raises here, or does what a compiler easily gets wrong.
TRAPS = _rows("""
    `let int` = (`!int` * 6364136223846793005 + 1442695040888963407) % 300007
    `let int` = pow(`!int`, 5, 2**61 - 1) % 97
    `let int` = (`!int` * `!int` * `!int` * `!int` * 2**50 + 1) // -4 % 300007
    `~list[int]`.sort(key=lambda `v`: `~list[int]`.count(`v`) - `v` * len(`~list[int]`))
    for `v`, (`w`, _) in enumerate(pairwise(`~list[int]`)): `~list[int]`[`v` + 1] = `w` + 1
    for `v` in `~list[T]`: `~list[T]`.pop()
    for `v` in `~dict[int, T]`: `~dict[int, T]`.pop(`v` + 1, None)
    `v` = 0 ⏎ if `v`: `~int` = len(list(combinations(`tuple[T]`, `v` - 1)))
    `v` = `int` % 3 ⏎ if `v`: `~int` = len(list(combinations(`tuple[T]`, `v` - 1)))
    if `int` % 4 == 0: `~int` = len({[`int`, 1]})
    if `int` % 4 == 0: `~int` = max(`int`, 1, default=0)
    if `int` % 4 == 0: `~int` = next(`=dict[int, T]`.keys())
    if `int` % 4 == 0: `~int` = math.gcd(`int`, 0.0)
    if `int` % 4 == 0: raise ValueError("no")
    assert `int` % 4, "no"
    if `bool`: `v` = `int` ⏎ `let int` = `v`
    `let T`, `let T` = `tuple[T]`
    `let bool` = abs(`bool`) is True
    `let int` = len({`int`, `bool`, `float`})
    `let str` = str(max(`bool`, `int` % 2))
    `let int` = LOCAL.n + `int`
    `v` = iter(`tuple[int]`) ⏎ `let int` = sum(islice(`v`, 1)) - sum(`v`) + sum(`v`)
    `v` = [lambda: `w` for `w` in range(`int` % 3 + 1)] ⏎ `let int` = `v`[0]()
    `let tuple[int]` = tuple(`frozenset[int]`)
    match `int` % 2: ⏎  case True: `block` ⏎  case 1.0: `block`
""")
