import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("live.harness", "live.world", "live.scenes", "live.protection")


@pytest.fixture
def sensor():
    from live.harness import Sensor

    if os.geteuid() != 0:
        pytest.skip("the live sensor needs root")
    # Not tmp_path: tools that run as another user must reach it, and its name mustn't match a rule.
    folder = Path(tempfile.mkdtemp(prefix="live-"))
    folder.chmod(0o755)
    yield Sensor(folder)
    shutil.rmtree(folder)


@pytest.fixture
def world(sensor):
    from live.world import World

    return World(sensor)
