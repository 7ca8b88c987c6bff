"""The studio's stated limits. docs/studio.md lists them."""

from brushfire.runtime.errors import InvalidInput

MOST_TABS = 32
MOST_UPLOAD_BYTES = 64_000_000
MOST_SIDE = 4096
MOST_UPLOAD_FILES = 64
MOST_MARKS = 10_000  # sources, and goals
MOST_AGENTS = 200_000
MOST_BALLS = 20_000
MOST_TICK_SECONDS = 20.0  # for balls, whose tick lasts as long as its bounces take
MOST_LIVE_CELLS = 1_000_000
MOST_RACE_CELLS = 60_000
MOST_SCENE_PAIRS = MOST_SIDE**2  # a fire may list every cell as burnt
MOST_UNDOS = 200
MOST_UNDO_BYTES = 256_000_000

MOST_PATH_MOVES = 5000
MOST_NEXT_MOVES = 200
MOST_DRAWN_STATES = 600
MOST_LISTED_SOLUTIONS = 200
MOST_MEASURED_STATES = 200_000  # unasked, for each move's distance: enough for a 3 × 3 of tiles
MOST_MEASURING_SECONDS = 10
MOST_SEARCH_STATES = 50_000_000
MOST_SEARCH_SECONDS = 120
MOST_SEARCH_MEMORY = "2GB"
MOST_CALL_SECONDS = 20.0  # for one call of a user's own code

LINGER_SECONDS = 10.0  # how long a tab's session waits for the tab to finish reloading


def check_shape(name: str, shape: tuple[int, ...]) -> None:
    """Refuse a map that the page cannot draw."""
    if len(shape) != 2 or max(shape) > MOST_SIDE or min(shape) < 1:
        raise InvalidInput(
            f"{name} is {' × '.join(f'{side:,}' for side in shape)} cells, and the studio shows "
            f"flat maps of up to {MOST_SIDE:,} × {MOST_SIDE:,}: use the commands for this one"
        )


def check_count(what: str, count: int, most: int) -> None:
    """Refuse more of something than the studio holds."""
    if count > most:
        raise InvalidInput(f"that makes {count:,} {what}, and the studio holds up to {most:,}")
