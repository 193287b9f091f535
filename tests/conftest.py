import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_directory():
    """The directory of public maps and mazes."""
    directory = os.environ.get("PYMAZE_TEST_DATA")
    if not directory:
        pytest.skip("PYMAZE_TEST_DATA is not set")
    return Path(directory).resolve()
