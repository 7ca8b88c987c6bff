"""A scheduler with no timer. It enters native code at moments that a seed chooses.

Seed 0 enters each site at the first chance.
"""

import json
import random
import signal
from collections import Counter

from brushfire.compiler.program.moments import Unavailable
from brushfire.regions import scheduler, scripts, sources, starts, surroundings
from brushfire.regions.background import obstacle_of
from brushfire.regions.plans import Order
from brushfire.regions.starts import Start
from brushfire.runtime.errors import NotCompilable

_TRIES_FOR_A_COMPILATION = 4


class Eager(scheduler.Scheduler):
    def __init__(self, seed, most_compilations):
        super().__init__()
        self.most, self.most_tries = most_compilations, most_compilations * _TRIES_FOR_A_COMPILATION
        self.dice, self.is_first = random.Random(seed), seed == 0
        self.countdown = 0 if self.is_first else self.dice.choice([0, 1, 2, 5, 12, 40])
        self.counts, self.checkpoints, self.reasons = Counter(), [], []

    def start_ticking(self, seconds=0):
        pass

    def arrive(self, activation, frame, cells):
        site, record = activation.site, activation.site.record
        site.tracks = True
        if record.passes:
            record.passes -= 1
            return
        is_over = self.counts["tries"] > self.most_tries or (self.is_first and record.entries > 2)
        is_over |= record.wants_code and self.counts["compiled"] >= self.most
        if self._is_busy or record.refusal or not site.extent or is_over:
            site.arm(False)
            return
        with self._turn():
            self._note(activation, frame)
            values = {**starts.variables_of(frame), **activation.inputs()}
            self.countdown -= 1
            if self.countdown >= 0:
                self._take_checkpoint(activation, values, frame, cells)
                return
            self.countdown = 0 if self.is_first else self.dice.choice([0, 0, 1, 3, 10])
            if not self.is_first and self.dice.random() < 0.6:
                self._try_again(frame)
            start = Start(site.extent, values, frame.f_globals, cells)
            del values
            self._try(activation, start, frame, None)

    def _take_checkpoint(self, activation, values, frame, cells):
        if activation.start is None and self.dice.random() < 0.7:
            try:
                activation.start = Start(activation.site.extent, values, frame.f_globals, cells, 1)
                activation.start.positions = self.entrance.taps.positions()
            except Unavailable:
                pass

    def _try_again(self, top):
        frames = {id(each): each for each in surroundings.frames_from(top)}
        begun = [each for each in self._activations() if each.start and each.frame in frames]
        if begun:
            activation = self.dice.choice(begun)
            frame, start = frames[activation.frame], activation.start
            if surroundings.can_unwind(top, frame, activation.site.lines):
                activation.start = None
                self._try(activation, start, frame, 0.0)

    def _try(self, activation, start, frame, age):
        site, record = activation.site, activation.site.record
        for _ in range(2):
            if record.wants_code and not self._compile_now(site, start):
                return
            before = record.entries
            self.counts["tries"] += 1
            try:
                self.entrance.enter(activation, start, frame, age)
            finally:
                self.counts["entered" if age is None else "run again"] += record.entries - before
                self.reasons += [str(record.stop)] * bool(record.stop)
                record.stop = None
            if record.entries > before or not record.wants_code:
                return

    def _compile_now(self, site, start):
        if self.counts["compiled"] >= self.most:
            return False
        is_strict = start.moment.is_strict
        try:
            order = Order(site, start)
            self.take(site, order.fill(), order)
        except NotCompilable as error:
            if error.__cause__ and "internal error" in str(error):
                raise
            self.take(site, obstacle_of(error), None)
            self.reasons.append(str(error))
            return False
        finally:
            start.moment.is_strict = is_strict
        self.counts["compiled"] += 1
        return True


def run(seed, path, tally, most_compilations=3):
    """Run a script, and write what happened in a file."""
    eager = Eager(seed, most_compilations)
    scripts.the_scheduler = sources.the_scheduler = lambda: eager
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
    try:
        scripts.run_script(path, ())
    finally:
        tally.write_text(json.dumps([eager.counts, eager.reasons]))
