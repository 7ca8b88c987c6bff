"""What Python does for running native code: it writes, formats floats and tells the time."""

import ctypes
import struct
import sys
from array import array
from typing import Any

from brushfire.compiler.ir import context
from brushfire.compiler.library.regions.running import CLOCKS
from brushfire.compiler.library.text.strings import text_in
from brushfire.compiler.library.text.words import PADDING
from brushfire.regions.streams import Positions

_SERVICE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 4)
_BUFFER_BYTES = 1 << 16


def _float_of(bits: int) -> float:
    return struct.unpack("d", struct.pack("q", bits))[0]  # type: ignore[no-any-return]


class Service:
    """For one run in a context's `words`. A second run is told the `times` that the first was.

    Attributes:
        positions: How far the run's output has come.
        is_called_off: Whether the run is to stop at the next chance.
        is_interrupted: The same, for Ctrl-C. The run's own handlers see it if it `heeds` that.
        error: What went wrong here, if anything.
    """

    def __init__(
        self, words: Any, positions: Positions, times: "array[float]", heeds: bool, is_steady: bool
    ) -> None:
        self._words, self._times, self._heeds, self._is_steady = words, times, heeds, is_steady
        self.positions, self.requests, self._readings = dict(positions), 0, 0
        self.is_called_off = self.is_interrupted = False
        self.error: Exception | None = None
        self._buffer = ctypes.create_string_buffer(_BUFFER_BYTES + PADDING)
        self._answer, self._callback = b"", _SERVICE(self._serve)
        words[context.SERVICE] = ctypes.cast(self._callback, ctypes.c_void_p).value
        words[context.STREAM], words[context.OUTPUT] = 1, ctypes.addressof(self._buffer)
        words[context.OUTPUT_END] = words[context.OUTPUT] + _BUFFER_BYTES

    def close(self) -> None:
        """Break the cycle by which this would keep the run's memory."""
        del self._callback, self._words

    def _serve(self, request: int, first: int, second: int, third: int) -> int:
        try:
            return (
                self._poll() if request == context.POLL else self._do(request, first, second, third)
            )
        except Exception as error:
            self.error = error
            return 1

    def _poll(self) -> bool:
        words = self._words
        words[context.ATTENTION] = 0
        self.drain()
        if not self.is_interrupted or words[context.UNSETTLED]:
            return self.is_called_off
        if self._heeds and not words[context.INTERRUPT]:
            words[context.INTERRUPT], self.is_interrupted = 1, False
        return self.is_interrupted or self.is_called_off

    def _do(self, request: int, first: int, second: int, third: int) -> int:
        words = self._words
        self.requests += request in (context.FORMAT, context.CLOCK)
        if request == context.CLOCK:
            if self._readings == len(self._times):
                self._times.append(CLOCKS[first]())
            words[context.ANSWER] = array("q", struct.pack("d", self._times[self._readings]))[0]
            self._readings += 1
        elif request == context.FORMAT:
            number: complex = _float_of(first)
            if words[context.ANSWER_SIZE]:
                number = complex(number, _float_of(words[context.ANSWER]))
            self._answer = format(number, text_in(second, third)).encode("latin-1")
            words[context.ANSWER] = ctypes.cast(self._answer, ctypes.c_void_p).value  # type: ignore[arg-type]
            words[context.ANSWER_SIZE] = len(self._answer)
        else:
            self.drain()
            if request == context.WRITE:
                self._write(text_in(first, second))
            elif request == context.SWITCH:
                words[context.STREAM] = first
            else:
                _stream(first).flush()
        return 0

    def drain(self) -> None:
        """Write the text that has gathered."""
        start = ctypes.addressof(self._buffer)
        if size := self._words[context.OUTPUT] - start:
            self._words[context.OUTPUT] = start
            self._write(ctypes.string_at(start, size).decode("latin-1"))

    def _write(self, text: str) -> None:
        stream = _stream(self._words[context.STREAM])
        tap = next(each for each in self.positions if each.stream is stream)
        self.positions[tap] = tap.pass_on(self.positions[tap], text, self._is_steady)


def _stream(number: int) -> Any:
    return sys.stdout if number == 1 else sys.stderr
