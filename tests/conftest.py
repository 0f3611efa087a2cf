"""Shared by every pytest folder: the program under test, the reference data, and visible skips."""
import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PICKET_BUILD", ROOT / "build")).resolve()
PICKET = BUILD / "picket"
SANITIZED = bool(os.environ.get("PICKET_SANITIZE"))
DATA = ROOT.parent / "shared" / "data"
NO_DATA = "the public data, ../shared/data, is absent; see docs/contributing.md"
HEAVY = ("siem/", "guest/", "agents/", "live/test_hostile.py", "live/test_noise.py", "live/test_overload.py",
         "live/test_protection_load.py", "live/test_ring_fairness.py")
# picket and its workloads never get the caller's environment.
CLEAN_ENV = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "C.UTF-8"}
# A shell's background job ignores SIGINT, and the workloads would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def wait_for(condition, seconds=60, step=0.01):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(step)
    return result


def descriptor_details(pid):
    """The fdinfo of each descriptor that stays open while they are read."""
    texts = []
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):
            texts.append(path.read_text())
    return texts


@pytest.fixture
def picket(tmp_path):
    """Runs picket in the test's folder, and checks its exit status unless that is None."""
    def run(*args, status=0, stdin=None, env=None, timeout=120):
        result = subprocess.run(
            [PICKET, *map(str, args)], input=stdin or "", capture_output=True, text=True, timeout=timeout,
            cwd=tmp_path, env={**CLEAN_ENV, "XDG_STATE_HOME": str(tmp_path / "state"), **(env or {})})
        assert status in (None, result.returncode), result.stderr + result.stdout[-2000:]
        return result
    return run


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(NO_DATA)
    return DATA


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    subprocess.run(["cpack", "-B", folder], cwd=BUILD, umask=0o002, env=CLEAN_ENV, check=True)
    [deb], [rpm], [tarball] = map(folder.glob, ["picket_*.deb", "picket-*.rpm", "picket-*.tar.gz"])
    return SimpleNamespace(deb=deb, rpm=rpm, tarball=tarball)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(HEAVY):
            item.add_marker("heavy")
        if "data" in item.fixturenames:
            item.add_marker("slow")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("PICKET_NO_SKIPS") and NO_DATA not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped, which CI does not allow: {report.longrepr}"
