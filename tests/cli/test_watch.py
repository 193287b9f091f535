"""The watch command, with a pipe and with a pseudo-terminal."""

import os
import select
import signal

import pytest

import pymaze
from tests.support.cli import start_program

ENTER_ALTERNATE_SCREEN, EXIT_ALTERNATE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
SHOW_CURSOR, CLEAR_SCREEN = "\x1b[?25h", "\x1b[2J"
POLL_INTERVAL_S = 0.05


def run_in_terminal(command_line, *, send_interrupt=False, no_color=""):
    """Run in an 80×24 pseudo-terminal, check that its modes are restored, and return the exit status and output."""
    termios = pytest.importorskip("termios")
    controller_fd, terminal_fd = os.openpty()
    termios.tcsetwinsize(terminal_fd, (24, 80))
    expected_attributes = termios.tcgetattr(terminal_fd)
    process = start_program(
        command_line,
        environment={"TERM": "xterm", "COLUMNS": "", "LINES": "", "NO_COLOR": no_color},
        stdin=terminal_fd,
        stdout=terminal_fd,
        stderr=terminal_fd,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    output = b""
    while True:
        is_running = process.poll() is None
        if select.select([controller_fd], [], [], POLL_INTERVAL_S)[0]:
            output += os.read(controller_fd, 2**16)
        elif not is_running:
            break
        if send_interrupt and b"Building" in output:
            process.send_signal(signal.SIGINT)
            send_interrupt = False
    assert termios.tcgetattr(terminal_fd) == expected_attributes
    os.close(controller_fd)
    os.close(terminal_fd)
    return process.returncode, output.decode()


def test_watch_without_terminal_prints_last_frame(run_cli):
    maze = pymaze.generate(31, 21, seed=2)
    stdout = run_cli("watch 31 21 --seed 2 --compare").out
    assert "\x1b" not in stdout
    for caption, solver in [("One-way BFS", "bfs"), ("Bidirectional BFS", "bidirectional")]:
        assert f"{caption}: {maze.solve(algorithm=solver).explored} explored" in stdout


def test_watch_with_output_writes_gif(run_cli, working_directory):
    run_cli("watch 9 --compare -o comparison.gif")
    assert (working_directory / "comparison.gif").read_bytes().startswith(b"GIF89a")


@pytest.mark.parametrize("arguments", ["", "--compare"])
def test_watch_plays_without_clearing_screen(arguments):
    status, output = run_in_terminal(f"watch 31 21 --seed 1 --speed 12 {arguments}")
    playback_output, _, final_output = output.partition(EXIT_ALTERNATE_SCREEN)
    assert status == 0
    assert playback_output.count("explored") > 3
    assert CLEAR_SCREEN not in playback_output
    assert "seed 1" in final_output


def test_interrupted_watch_restores_terminal():
    status, output = run_in_terminal("watch 31 21 --speed 0.1", send_interrupt=True, no_color="1")
    assert status == 130
    assert output.count(ENTER_ALTERNATE_SCREEN) == 1
    assert output.count(EXIT_ALTERNATE_SCREEN) == 1
    assert output.count(SHOW_CURSOR) == 1
    assert "Traceback" not in output
    assert "38;5" not in output  # a foreground color


def test_watch_maze_larger_than_terminal_suggests_gif():
    status, output = run_in_terminal("watch 301 301")
    assert status == 2
    assert "-o maze.gif" in output
