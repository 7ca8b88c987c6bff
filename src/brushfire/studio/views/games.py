"""The Games view: the built-in games, and a user's own, against perfect play.

As in the Puzzles view, the page's address holds the game and the path. The page knows which side
the user plays, and makes the other side's moves from the values that it is sent.
"""

from collections.abc import Hashable, Iterator
from typing import Any

from brushfire.puzzles import registry
from brushfire.puzzles.pictures import Board
from brushfire.puzzles.two_player import players_of
from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput
from brushfire.search import Problem
from brushfire.search.calls import solve_game
from brushfire.search.graph.game import Game, final_value
from brushfire.search.space import Move
from brushfire.studio import limits
from brushfire.studio.background import BackgroundSearch, Limits
from brushfire.studio.faults import BadField, blame, fault_report
from brushfire.studio.following import Followed
from brushfire.studio.protocol import Message
from brushfire.studio.views.base import BaseView
from brushfire.studio.views.checks import Model
from brushfire.studio.views.explorer import Explorer
from brushfire.studio.views.game_boards import place_of_move
from brushfire.studio.views.match import Match
from brushfire.studio.views.puzzles import OWN, whole_text

_BUILT_IN: dict[str, Message] = {
    "noughts": {
        "label": "Noughts and crosses",
        "statement": "Take turns to mark a square. Three in a line win.",
        "text": ".../.../...",
    },
    "connect-four": {
        "label": "Connect Four",
        "statement": "Take turns to drop a stone down a column. Four in a line win.",
        "text": "4x4",
        "setups": [["4x4", "4 × 4"], ["4x5", "4 × 5"], ["5x4", "5 × 4"]],
    },
    "chase": {
        "label": "The zombies' chase",
        "statement": "One zombie steps or waits, then the human. To escape for ever is a draw.",
        "text": "zombies=2",
        "setups": [["zombies=1", "One zombie"], ["zombies=2", "Two zombies"]],
    },
}
_NO_OUTCOME = (
    "There is no outcome(state), so a game ends only when a player has no move, and loses."
)


class GamesView(BaseView):
    """Its address has the `game`'s name and its notation as `text`."""

    def __init__(self, own: Followed[Model] | None = None, title: str = "") -> None:
        super().__init__()
        self._own, self._version = own, 0
        # Any problem can be played, but one with a goal was written as a puzzle.
        model = own and own.latest.value
        self._usual = OWN if model and (model.outcome or model.problem.goal is None) else "noughts"
        self._catalogue = [{"name": OWN, "label": title}] * (own is not None) + [
            {"name": name, "label": facts["label"]} for name, facts in _BUILT_IN.items()
        ]
        self._address: Message | None = None
        self._match: Match | None = None
        self._facts: Message = {}
        self._job: BackgroundSearch | None = None
        self._game: Game | None = None  # the solution that `_place` was made with
        self._place: Message = {}
        self._news = ""  # what came of the last save, until the next move
        if own:
            own.listen(self)

    @property
    def match(self) -> Match:
        if self._match is None:
            raise InvalidInput("choose a game first")
        return self._match

    def do_visit(self, puzzle: Any, path: Any) -> None:
        if not (isinstance(puzzle, dict) and all(isinstance(v, str) for v in puzzle.values())):
            raise InvalidInput(f"a game is named by text, not by {brief(puzzle)}")
        if puzzle != self._address:
            self._open(puzzle)
        self._news = ""
        try:
            self.watchdog.run(lambda: self.match.follow(path))
        finally:  # a path that goes wrong is shown as far as it is right
            self._arrive()

    def do_search(self, job: Any) -> None:
        """Solve the game from here, which may be within the limits where the whole is not."""
        one_of("job", job, ["solve"])
        self._solve(self.match.onward())

    def do_stop(self, job: Any) -> None:
        one_of("job", job, ["solve"])
        self.stop_searches()

    def stop_searches(self) -> None:
        if job := self._job:
            job.stop()

    def frame(self) -> Message:
        if not (self._address is not None and self._job):
            return {"puzzle": None, "jobs": {}, "catalogue": self._catalogue}
        latest = self._own.latest if self._own and self._facts["name"] == OWN else None
        if latest and latest.number != self._version:
            self._read_again(self._address)
        report = self._job.report()  # before its result
        if self._job.result is not None and self._job.result is not self._game:
            self._game = self._job.result
            self._arrive()
        return self._place | {
            "puzzle": self._address,
            "facts": self._facts,
            "catalogue": self._catalogue,
            "jobs": {"solve": report},
            "positions": self._game and len(self._game),
            "fileFault": latest and latest.fault,
            "news": self._news,
        }

    def _open(self, address: dict[str, str]) -> None:
        rules, facts = self._read(address)
        self._match = self.watchdog.run(lambda: Match(rules.problem, rules.outcome))
        self._facts = facts | {"players": players_of(rules.problem)}
        self._address, self._game = address, None
        self._solve(self._match.problem)

    def _read(self, address: dict[str, str]) -> tuple[Model, Message]:
        name = address.get("game") or self._usual
        if name == OWN:
            if self._own is None:
                raise BadField("game", "to play your own game, run `brushfire studio FILE.py`")
            latest = self._own.latest
            rules, self._version = latest.value, latest.number
            statement = "" if rules.outcome else _NO_OUTCOME
            return rules, {"name": OWN, "text": "", "statement": statement}
        with blame("game"):
            entry = registry.find(name, registry.GAMES)
        facts = _BUILT_IN[entry.name]
        with blame("text"):
            problem: Any = entry.parse(text := str(address.get("text", facts["text"])))
        named = {"name": entry.name, "text": text, "usage": entry.usage}
        return Model(problem, {}, problem.outcome), facts | named

    def _read_again(self, address: dict[str, str]) -> None:
        """Take up the file's new rules, and keep the position if they allow it."""
        before = self.match
        self._open(address)
        self._news = "Your file was read again."
        try:
            if not self.watchdog.run(lambda: self.match.retrace(before, Explorer.QUICK_STATES)):
                self._news += " The position is no longer in reach, so the board has gone back."
        finally:
            self._arrive()

    def _solve(self, problem: Problem) -> None:
        outcome = self.match.outcome

        def work(keywords: Limits) -> Iterator[Game]:
            yield solve_game(problem, outcome, **keywords)

        self.stop_searches()
        self._job = BackgroundSearch(work, self.wake)

    def _arrive(self) -> None:
        """Describe the position. If the rules fail, that is said, and there is still a way back."""
        match = self.match
        try:
            place = self.watchdog.run(self._look_around)
        except Exception as error:
            board = {"kind": "text", "text": brief(match.here.state)}
            place = {"board": board, "moves": [], "fault": fault_report(error)}
        self._place = place | {"path": list(match.path), "steps": list(match.steps)}

    def _look_around(self) -> Message:
        match, here = self.match, self.match.here.state
        options, final = match.options(here), final_value(match.outcome, here)
        game = self._game if self._game and here in self._game else None
        values = self._values(game) if game else {}
        numbered = list(enumerate(options.values()))
        if len(numbered) > limits.MOST_NEXT_MOVES:  # then the best come first
            numbered.sort(key=lambda each: not values.get(each[1].key, {}).get("best"))
        moves = [
            {"choice": choice, "words": match.words(here, move)}
            | self._caption(here, move)
            | values.get(move.key, {})
            for choice, move in numbered[: limits.MOST_NEXT_MOVES]
        ]
        return {
            "board": self._board(here),
            "moves": moves,
            "moveCount": len(options),
            "last": self._caption(match.states[-2], match.here) if match.path else None,
            "worth": game and dict(zip(("value", "length"), game[here], strict=True)),
            "end": None if options else {"value": -1 if final is None else final},
            "isStuck": not options and final is None,
            "hasPassed": match.has_passed,
            "isRepeated": match.is_repeated,
        }

    def _values(self, game: Game) -> dict[Hashable, Message]:
        key_of = self.match.space().key_of
        return {
            key_of(move.state): {"value": move.value, "length": move.length, "best": move.best}
            for move in game.moves(self.match.here.state)
        }

    @property
    def _real_board(self) -> Board | None:
        draw = self.match.problem.draw
        return draw if self._facts["name"] != OWN and isinstance(draw, Board) else None

    def _board(self, state: Any) -> Message:
        if board := self._real_board:
            return {"kind": "cells", "cells": board.cells(state)}
        return {"kind": "text", "text": whole_text(self.match.problem.draw or repr, state)}

    def _caption(self, before: Any, move: Move) -> Message:
        board = self._real_board
        return place_of_move(self._facts["name"], board, before, move.state) if board else {}
