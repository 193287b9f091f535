"""Atomic file replacement: an exception or Ctrl-C during a write leaves the existing file unchanged."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def is_stream(file: str | os.PathLike[str]) -> bool:
    """Return whether `file` is a pipe, a device or an open descriptor, which can be written to but not replaced."""
    target = Path(file)
    is_descriptor = target.as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_descriptor or (target.exists() and not target.is_file())


def validate_no_overwrite(
    output_file: str | os.PathLike[str] | None, *input_files: str | os.PathLike[str] | int | None
) -> None:
    """Raise `ValueError` if `output_file` is the same regular file as one of `input_files`.

    Files are compared by device and inode, so links and other spellings of a path are detected. An integer is an
    open file descriptor. `None` and files that do not exist are skipped.
    """
    if output_file is None or (output_status := _stat_regular_file(output_file)) is None:
        return
    for input_file in input_files:
        if (
            input_file is not None
            and (status := _stat_regular_file(input_file))
            and os.path.samestat(status, output_status)
        ):
            input_name = f"on descriptor {input_file}" if isinstance(input_file, int) else repr(os.fspath(input_file))
            raise ValueError(
                f"the output file {os.fspath(output_file)!r} would overwrite the input file {input_name}; "
                "choose another output file"
            )


def _stat_regular_file(file: str | os.PathLike[str] | int) -> os.stat_result | None:
    try:
        # realpath resolves "missing/../name" as `open_atomic` does, where stat alone would fail.
        status = os.stat(file if isinstance(file, int) or is_stream(file) else os.path.realpath(file))  # noqa: PTH116
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


@contextmanager
def open_atomic(file: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary stream whose contents replace `file` if the block raises no exception.

    An existing file keeps its permissions, and a symbolic link keeps pointing to it.
    """
    if is_stream(file):
        # Append mode preserves the contents of a file that the shell has redirected /dev/stdout to.
        with Path(file).open("ab") as stream:
            yield stream
        return
    target = Path(os.path.realpath(file))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(file))
    temporary_path = target.with_name(f".pymaze-{os.urandom(8).hex()}.tmp")
    try:
        with temporary_path.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, temporary_path)
            yield stream
        temporary_path.replace(target)
    except OSError as error:
        if error.filename != os.fspath(temporary_path):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(file)) from None
    finally:
        if temporary_path.exists():
            temporary_path.unlink()
