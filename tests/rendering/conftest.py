import pytest

from pymaze import generate


@pytest.fixture
def maze():
    return generate(21, 15, algorithm="backtracker", seed=5)
