"""Protection on stock kernels: they refuse a tool's read, with or without `bpf` in `lsm=`."""
import contextlib

import pytest

from guest import kernels
from guest.sensor import API_KEY, CLAUDE, WITH_KEY, Sensor
from live.protection import told

BLOCKING = "protect: {mode: enforce, block: [pickle_transport]}\n"
# The boot parameter, the hook path, and the guard that they must give.
SETUPS = {"lsm": ("", "fexit"), "fmod_ret": ("lsm=capability,yama", "fexit"), "kill": ("", "tracepoint")}
ATTACH = "import ctypes, os; print(ctypes.CDLL(None).ptrace(16, int(os.environ['AGENT_PID']), 0, 0))"
# Each takes a boot, and live/ tests the third guard.
LEFT_TO_RELEASE = [("6.1", "kill"), ("6.12", "fmod_ret"), ("6.12", "kill")]
CASES = [pytest.param((series, guard), marks=[pytest.mark.release] * ((series, guard) in LEFT_TO_RELEASE))
         for series in kernels.CHOSEN for guard in SETUPS if series != kernels.BASIC or guard == "kill"]


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def protected(request, boot):
    series, guard = request.param
    parameters, hooks = SETUPS[guard]
    with contextlib.ExitStack() as stack:
        guest = stack.enter_context(boot(series, parameters))
        guest.run("mount -t securityfs none /sys/kernel/security")
        assert guard == "kill" or ("bpf" in guest.output("cat /sys/kernel/security/lsm")) == (guard == "lsm")
        guest.write("/etc/protect.yaml", BLOCKING)
        # Emulation is slow at what it does for the first time, and a hold has a deadline.
        sensor = stack.enter_context(Sensor(guest, f"--host --hooks {hooks} --config /etc/protect.yaml"))
        sensor.alerts_of(f"{WITH_KEY} {CLAUDE} 'sleep 1' true env32 >/dev/null")
        guest.run("mkfifo /tmp/tools")
        guest.spawn(f"{WITH_KEY} {CLAUDE} --serve /tmp/tools")
        guest.wait_until(f"picket agents --state-dir {sensor.folder} | grep -q claude")
        sensor.alerts_of("sleep 1")
        sensor.guard = guard
        yield sensor


def run_tool(sensor, command):
    """The tool's text and status, and what its alerts tell."""
    sensor.guest.write("/tmp/tool.sh", f"exec >/tmp/said 2>&1\n{command}\necho $? >/tmp/status\n")
    alerts = sensor.alerts_of("rm -f /tmp/status; echo '. /tmp/tool.sh' >/tmp/tools\n"
                              "until test -s /tmp/status; do sleep 0.1; done")
    return sensor.guest.output("cat /tmp/said"), int(sensor.guest.output("cat /tmp/status")), [*map(told, alerts)]


def test_the_guard_is_the_one_that_really_fires(protected):
    status = protected.status()
    assert (status["protection"]["mode"], status["protection"]["guard"]) == ("enforce", protected.guard)
    assert ("sys_enter" in [hook["name"] for hook in status["hooks"]]) == (protected.guard == "kill")
    assert all(hook["verified_instructions"] < 500_000 for hook in status["hooks"])


def test_a_tool_starts_without_the_key(protected):
    text, status, alerts = run_tool(protected, "env32")
    assert (status, "AGENT_PID=" in text, API_KEY in text) == (0, True, False)
    assert alerts == [("secret_inheritance", "withheld", [])]


@pytest.mark.parametrize("command, rule", [
    ("cat /proc/$AGENT_PID/environ", "environ_read"), ("head -c1 /proc/$AGENT_PID/mem", "process_memory_read")])
def test_a_read_of_the_agent_is_refused_or_its_reader_killed(protected, command, rule):
    text, status, alerts = run_tool(protected, command)
    assert API_KEY not in text and (rule, "prevented", []) in alerts
    assert (status, "Permission denied" in text) == ((137, False) if protected.guard == "kill" else (1, True))


def test_so_is_ptrace_and_the_agent_goes_on(protected):
    text, status, alerts = run_tool(protected, f'python3 -S -c "{ATTACH}"')
    assert (text, status) == (("Killed", 137) if protected.guard == "kill" else ("-1", 0))
    assert ("process_memory_read", "prevented", []) in alerts
    assert run_tool(protected, "true")[1] == 0


def test_io_uring_is_no_way_round_a_refusal(protected):
    _, _, alerts = run_tool(protected, "odd-open io_uring_worker /proc/$AGENT_PID/environ")
    assert (("environ_read", "prevented", []) in alerts) == (protected.guard != "kill")


def test_ps_keeps_working(protected):
    text, status, alerts = run_tool(protected, "ps aux")
    assert (status, "--serve" in text, [rule for rule, *_ in alerts]) == (0, True, ["secret_inheritance"])


def test_a_blocked_tool_never_runs(protected):
    tool = "python3 -S -c \"open('/tmp/ran', 'w'); import pickle; pickle.dumps(1)\""
    protected.guest.write("/tmp/letta", f"#!/bin/sh\nsleep 1\n{tool}\necho $?", "755")
    alerts = protected.alerts_of("mkdir -p /opt/more; cp /tmp/letta /opt/more/claude; /opt/more/claude >/tmp/said 2>&1")
    assert ("pickle_transport", "prevented", []) in map(told, alerts)
    assert protected.guest.output("tail -1 /tmp/said; test ! -e /tmp/ran") == "137"


def test_many_threads_get_no_byte_past_a_refusal(protected, capsys):
    protected.guest.run("cp /opt/stand_ins/race.py /tmp/aider")
    leaks = protected.guest.output(f"{WITH_KEY} python3 -S /tmp/aider race_guard 25").split()
    with capsys.disabled():
        print(f"\nOf 25 tries each, by a plain and a slow path, under the guard {protected.guard}: {leaks}")
    assert leaks == ["0", "0"] or (protected.guard == "kill" and sum(map(int, leaks)) < 10)
    protected.alerts_of("true")
