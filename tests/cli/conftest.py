import numpy as np
import pytest
from PIL import Image

from pymaze._cli.main import main
from tests.support.cli import DISCONNECTED_TEXT, ROOM_TEXT


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """The current directory, which contains three mazes and a ROS map."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "room.txt").write_text(ROOM_TEXT)
    (tmp_path / "disconnected.txt").write_text(DISCONNECTED_TEXT)
    np.save("no_endpoints.npy", np.zeros((4, 4)))
    Image.fromarray(np.uint8([[254, 0, 254, 205]])).save("map.pgm")  # free, occupied, free, unknown
    (tmp_path / "map.yaml").write_text(
        "image: map.pgm\nresolution: 1\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.19\n"
    )
    return tmp_path


@pytest.fixture
def run_cli(capsys):
    """A function that runs a command line in this process, checks its exit status and returns its output."""

    def run_command_line(command_line, expected_status=0):
        assert main(command_line.split()) == expected_status
        return capsys.readouterr()

    return run_command_line
