"""The examples and links of the manual, the examples in docstrings, and the generated API reference."""

import ast
import doctest
import importlib
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pymaze
from pymaze._cli.main import main
from tests.support.ros_maps import write_map

PROJECT_DIRECTORY = Path(__file__).parent.parent
PAGES = [PROJECT_DIRECTORY / "README.md", *sorted(PROJECT_DIRECTORY.glob("docs/*.md"))]
SOURCE_FILES_WITH_EXAMPLES = [
    file.relative_to(PROJECT_DIRECTORY)
    for file in sorted(PROJECT_DIRECTORY.glob("pymaze/**/*.py"))
    if ">>> " in file.read_text("utf-8")
]


@pytest.fixture(scope="module")
def make_script():
    """The globals of `docs/make.py`."""
    return runpy.run_path(str(PROJECT_DIRECTORY / "docs/make.py"))


def iter_doctests(source_file):
    """Yield a doctest per docstring. Unlike `doctest.testmod`, include classes that override `__module__`."""
    module_name = ".".join(source_file.with_suffix("").parts).removesuffix(".__init__")
    namespace = vars(importlib.import_module(module_name)) | {"pymaze": pymaze, "np": np}
    for node in ast.walk(ast.parse((PROJECT_DIRECTORY / source_file).read_text("utf-8"))):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and (docstring := ast.get_docstring(node)):
            name, line_index = getattr(node, "name", module_name), node.body[0].lineno - 1
            yield doctest.DocTestParser().get_doctest(docstring, namespace, name, str(source_file), line_index)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_code_blocks_run_without_error(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pymaze.generate(21, 21, seed=1).save("maze.png")
    Image.fromarray(np.hypot(*np.ogrid[-50:50, -50:50]) > 45).save("heart.png")
    write_map(tmp_path, np.full((60, 120), 254), origin="[-3, -1.5, 0]")
    namespace = {}
    for language, code in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text("utf-8")):
        if language == "python":
            exec(code, namespace)
        elif language == "sh":
            for command in code.splitlines():
                if command.startswith("pymaze ") and command != "pymaze gui":
                    assert main(shlex.split(command, comments=True)[1:]) == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_relative_links_name_existing_files(page):
    for target in re.findall(r"\]\(([^):]+)\)", page.read_text("utf-8")):
        assert (page.parent / target.partition("#")[0]).exists(), target


@pytest.mark.parametrize("source_file", SOURCE_FILES_WITH_EXAMPLES, ids=Path.as_posix)
def test_docstring_examples_print_documented_output(source_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(verbose=False)
    for test in iter_doctests(source_file):
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("Args:\n    a: One\n        two.\n    **b: Three.", "**Args:**\n\n- `a`: One two.\n- `**b`: Three."),
        ("Returns:\n    Costs: one\n    per pair.", "**Returns:**\n\n- Costs: one per pair."),
        ("Raises:\n    robot.EndpointError: Always.", "**Raises:**\n\n- `robot.EndpointError`: Always."),
        ("Attributes:\n    a: One.\n\n>>> 1\n1", "**Attributes:**\n\n- `a`: One.\n\n```pycon\n>>> 1\n1\n```"),
    ],
)
def test_docstring_sections_become_labelled_lists(make_script, docstring, expected):
    assert make_script["format_docstring"](docstring) == expected


def test_api_reference_includes_endpoint_error(make_script):
    assert "\n## robot.EndpointError\n" in make_script["build_api_reference"]()


def test_api_reference_matches_docstrings(make_script):
    assert (PROJECT_DIRECTORY / "docs/api.md").read_text("utf-8") == make_script["build_api_reference"]()
