"""Runs Python programs in a subprocess."""

import subprocess
import sys
import textwrap

PREAMBLE = "import os, sys, threading, numpy as np, pymaze\nrng = np.random.default_rng(0)\n"


def run_python(program, *interpreter_options):
    """Run `program` after `PREAMBLE`, and return the words that it prints."""
    command = [sys.executable, *interpreter_options, "-c", PREAMBLE + textwrap.dedent(program)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=600).stdout.split()
