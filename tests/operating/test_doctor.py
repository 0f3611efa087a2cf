"""`picket doctor` on this machine. tests/guest has it on other kernels, and with a hook that fails."""
import json
import os
import socket
import subprocess

import pytest

from conftest import CLEAN_ENV, PICKET

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="loading BPF programs needs root")


@pytest.fixture
def doctor(picket, tmp_path):
    def run(config, *options, status):
        (tmp_path / "picket.yaml").write_text(config)
        return picket("doctor", "--config", "picket.yaml", *options, status=status).stdout
    return run


def details(report, result):
    return {check["name"]: check["detail"] for check in json.loads(report)["checks"] if check["result"] == result}


def test_the_canary_comes_back_and_nothing_is_left_behind(doctor, tmp_path):
    report = doctor("outputs: [{to: alerts}]", "--format", "json", "--hooks", "tracepoint", status=0)
    passed = details(report, "ok").keys()
    assert {"kernel", "cpu", "btf", "privileges", "hook", "output", "canary exec", "canary open"} <= passed
    assert "io_uring" in details(report, "warning")["blind spot"]
    assert [path.name for path in tmp_path.iterdir()] == ["picket.yaml"]


def test_every_fault_is_named_in_one_run(doctor):
    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{never_listens.getsockname()[1]}"
        config = f"{{rules: missing.d, state_dir: picket.yaml/state, outputs: [{{to: 'syslog+tcp://{address}'}}]}}"
        report = doctor(config, "--format", "json", status=1)
    failed = details(report, "failed")
    assert failed.keys() == {"rules", "state", "output"}
    assert "missing.d" in failed["rules"] and "Not a directory" in failed["state"] and address in failed["output"]
    assert "canary open" in details(report, "ok")


def test_without_privileges_it_says_how_to_get_them(tmp_path):
    result = subprocess.run(["setpriv", "--bounding-set=-all", PICKET, "doctor", "--config", "/dev/null"],
                            env={**CLEAN_ENV, "XDG_STATE_HOME": str(tmp_path)}, capture_output=True, text=True)
    [failure] = [line for line in result.stdout.splitlines() if line.startswith("failed")]
    assert result.returncode == 1 and "privileges" in failure and "sudo" in failure
