"""Input files of the command-line tests, and a launcher for `python -m pymaze`."""

import os
import subprocess
import sys

import pytest

ROOM_TEXT = "#######\n#S    #\n#  #  #\n#    E#\n#######\n"
DISCONNECTED_TEXT = "#######\n#S #E #\n#######\n"

requires_posix = pytest.mark.skipif(os.name != "posix", reason="requires POSIX signals, links and descriptors")


def start_program(command_line, *, interpreter_options=(), environment=frozendict(), **popen_options):
    """Start `python -m pymaze`. By default stdout and stderr are pipes. `environment` extends `os.environ`."""
    command = [sys.executable, *interpreter_options, "-m", "pymaze", *command_line.split()]
    python_path = os.pathsep.join(filter(None, sys.path))
    popen_options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | popen_options
    return subprocess.Popen(command, env={**os.environ, "PYTHONPATH": python_path, **environment}, **popen_options)
