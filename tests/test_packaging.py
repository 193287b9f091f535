"""Check the build configuration without compiling anything."""

import re
import runpy
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PYTHON_VERSION = (ROOT / ".python-version").read_text("utf-8").strip()


def test_setup_refuses_32_bit_python(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # no sources to compile if the check is missing
    monkeypatch.setattr(sys, "maxsize", 2**31 - 1)
    with pytest.raises(SystemExit, match=r"requires a 64-bit Python, got sys\.maxsize=2147483647"):
        runpy.run_path(str(ROOT / "setup.py"))


def test_python_version_file_has_no_patch_number():
    assert re.fullmatch(r"3\.\d+", PYTHON_VERSION)


def test_requires_python_matches_python_version_file():
    assert PYPROJECT["project"]["requires-python"] == f">={PYTHON_VERSION}"


def test_wheel_tags_match_python_version_file():
    tag = "cp" + PYTHON_VERSION.replace(".", "")
    assert PYPROJECT["tool"]["cibuildwheel"]["build"] == [f"{tag}-*", f"{tag}t-*"]


def test_every_requirement_has_minimum_version():
    project = PYPROJECT["project"]
    groups = [
        PYPROJECT["build-system"]["requires"],
        project["dependencies"],
        *project["optional-dependencies"].values(),
    ]
    requirements = [requirement for group in groups for requirement in group if not requirement.startswith("pymaze[")]
    assert [requirement for requirement in requirements if ">=" not in requirement] == []
