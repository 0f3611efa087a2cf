import pytest

from live.conftest import sensor  # noqa: F401

pytest.register_assert_rewrite("audit.harness")


@pytest.fixture
def auditor(sensor):  # noqa: F811
    from audit.harness import Auditor

    return Auditor(sensor)
