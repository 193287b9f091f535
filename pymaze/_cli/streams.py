"""Keeps write errors on the standard streams from replacing a command's exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast


class GuardedStream:
    """A proxy for `stream` that discards output whose write raises `ignored_error`."""

    def __init__(self, stream: TextIO, ignored_error: type[OSError]):
        self._stream, self._ignored_error = stream, ignored_error

    def write(self, text: str) -> int:
        with suppress(self._ignored_error):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(self._ignored_error):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def guard_standard_streams() -> Iterator[None]:
    """Ignore a broken pipe on stdout and any write error on stderr. Output to a closed stream is discarded."""
    with (
        open(os.devnull, "w", encoding="utf-8", errors="replace") as null_stream,  # noqa: PTH123
        redirect_stdout(cast(TextIO, GuardedStream(sys.stdout or null_stream, BrokenPipeError))),
        redirect_stderr(cast(TextIO, GuardedStream(sys.stderr or null_stream, OSError))),
    ):
        yield


def discard_unwritable_output() -> None:
    """Redirect each stream that cannot be flushed to the null device, since Python would exit with status 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
