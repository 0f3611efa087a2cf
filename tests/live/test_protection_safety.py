"""Protection fails open and says so, leaves nothing stopped, and shows in no shell."""
import contextlib
import os
import signal
from pathlib import Path

import pytest

from conftest import wait_for
from live.harness import OWN_PIDS, PYTHON, WORKLOAD
from live.protection import BOTH, KILLED, PROTECT, fails_open, has_secret, outputs, told

ON_REQUEST = """
    say()
    for _ in sys.stdin:
        child = subprocess.Popen(["printenv", "OPENAI_API_KEY"], stdout=subprocess.DEVNULL)
        say(child.pid)
        say("leaked" if child.wait() == 0 else child.returncode)
"""
LEAKED = ("secret_inheritance", None, BOTH)
JOBS = 'set -m; /bin/true; echo $?; /bin/echo a | /bin/cat; sleep 0.1 & wait $!; echo $?; sh -c "exit 3"; echo $?'
STOPS_A_JOB = "set -m; sleep 9 & sleep 0.1; kill -STOP %1; sleep 0.1; jobs -s | wc -l; kill -KILL %1; wait %1"
ON_A_TERMINAL = [PYTHON, "-c", "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) >> 8)"]
FAMILIAR = [
    ["bash", "-c", JOBS], ["sh", "-c", f"exec 2>/dev/null; bash -c '{STOPS_A_JOB}' | tail -1"],
    [*ON_A_TERMINAL, "bash", "--norc", "-ic", "/bin/true; echo $?; /bin/echo a | cat"],
    ["sudo", "-u", "nobody", "id", "-un"], ["sudo", "timeout", "9", "sh", "-c", "exit 4"],
    ["nsenter", "--target", "AGENT", "--pid", "--mount", "sh", "-c", "exit 5"],
    [*OWN_PIDS, "sh", "-c", "echo $$"], ["timeout", "9", *OWN_PIDS, "nice", "ps", "-o", "comm="],
    ["strace", "-f", "-qq", "-e", "trace=exit_group", "-e", "signal=SIGSTOP,SIGCONT", "env", "true"],
    ["bwrap", "--ro-bind", "/", "/", "--unshare-all", "--proc", "/proc", "--new-session", "sh", "-c", "echo $$"],
    ["timeout", "0.1", "sleep", "9"]]


def state_of(pid):
    with contextlib.suppress(FileNotFoundError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


def watchdog_of(run):
    children = Path(f"/proc/{run.process.pid}/task/{run.process.pid}/children").read_text().split()
    return next((int(pid) for pid in children
                 if Path(f"/proc/{pid}/comm").read_text() == "hold-watchdog\n" and state_of(pid) != "Z"), None)


def start_tool(run):
    run.tell()
    return int(run.hear())


def test_job_control_and_launchers_behave_as_without_it(sensor):
    _, expected = outputs(sensor, *FAMILIAR, flags=[])
    run, results = outputs(sensor, *FAMILIAR)
    assert results == expected and fails_open(run) == {}
    assert [status for status, _ in results] == [0, 0, 0, 0, 4, 5, 0, 0, 0, 0, 124]


@pytest.mark.parametrize("agent, cause", [
    (["bash", "-c", "set -m; printenv; echo $?"], "visible"), (["unshare", "--fork", "printenv"], "visible"),
    (["strace", "-f", "-o/dev/null", "printenv"], "traced")], ids=["job control", "unshare", "strace"])
def test_an_agent_that_would_notice_the_stop_is_not_held_and_the_leak_is_told(sensor, agent, cause):
    run = sensor.run(agent, flags=PROTECT)
    assert has_secret(run.stdout) and "Stopped" not in run.stdout + run.log.read_text()
    [alert] = run.alerts("secret_inheritance")
    assert (told(alert), alert["enforced"], alert["rule"]["level"]) == (LEAKED, False, "high")
    assert alert["event"]["protection_failure"] == cause
    assert [record["health"]["counters"] for record in run.health("fail_open")] == [{cause: 1}]


def test_a_stalled_sensor_fails_open_and_asks_for_rotation(sensor):
    with sensor.started(sensor.script(ON_REQUEST), flags=PROTECT) as run:
        run.hear()
        with run.paused():
            start_tool(run)
            assert run.hear() == "leaked"
        [record] = wait_for(lambda: run.health("fail_open"))
        start_tool(run)
        assert run.hear() == "1"
    assert (record["health"]["counters"], record["rule"]["level"]) == ({"late": 1}, "high")
    assert [told(alert) for alert in run.alerts("secret_inheritance")] == [
        LEAKED, ("secret_inheritance", "withheld", [])]


def test_a_tool_that_someone_lets_go_early_is_killed(sensor):
    with sensor.started(sensor.script(ON_REQUEST.replace('"printenv", "OPENAI_API_KEY"', '"sleep", "99"')),
                        flags=PROTECT) as run:
        run.hear()
        with run.paused():
            pid = start_tool(run)
            wait_for(lambda: state_of(pid) == "T", step=0.001)
            os.kill(pid, signal.SIGCONT)
            wait_for(lambda: state_of(pid) == "S", step=0.001)
        assert run.hear() == str(KILLED)
    assert [told(alert) for alert in run.alerts("secret_inheritance")] == [("secret_inheritance", "killed", BOTH)]


def test_an_overrun_ring_leaves_nothing_stopped(sensor):
    agent = sensor.script("""
        say()
        input()
        tools = [subprocess.Popen([workload, 900 * "x"]) for _ in range(60)]
        say({tool.wait() for tool in tools})
        input()
        say(output("printenv", "OPENAI_API_KEY")[0])
    """, workload=WORKLOAD)
    with sensor.started(agent, flags=PROTECT, config={"limits": {"ring": "32KiB"}}) as run:
        run.hear()
        with run.paused():
            run.tell()
            assert run.hear() == "{0}"
        wait_for(lambda: run.health("loss"))
        run.tell()
        assert run.hear() == "1"
    assert run.losses()["lost_exec"] > 0 and fails_open(run) == {"fail_open_late": 60}


@pytest.mark.parametrize("attack", [signal.SIGKILL, signal.SIGSTOP])
def test_the_watchdog_comes_back(sensor, attack):
    with sensor.started(sensor.script(ON_REQUEST), flags=PROTECT) as run:
        run.hear()
        first = watchdog_of(run)
        os.kill(first, attack)
        wait_for(lambda: watchdog_of(run) not in (None, first) or attack == signal.SIGSTOP and state_of(first) == "S")
        with run.paused():
            start_tool(run)
            assert run.hear() == "leaked"
        last = watchdog_of(run)
    assert state_of(last) is None


def test_the_next_start_continues_what_a_sensor_and_its_watchdog_left_stopped(sensor):
    with sensor.already_running(sensor.script("""
        by_its_user = subprocess.Popen(["sh", "-c", "kill -STOP $$"])
        say()
        say(by_its_user.pid)
        input()
        child = subprocess.Popen(["true"])
        say(child.pid)
        say(child.wait())
        input()
        by_its_user.kill()
    """)) as agent:
        by_its_user = int(agent.stdout.readline())
        watch = {"flags": [*PROTECT, "--pid", str(agent.pid)], "env": {}}
        with sensor.started(**watch, status=KILLED) as run:
            watchdog = watchdog_of(run)
            run.process.send_signal(signal.SIGSTOP)
            os.kill(watchdog, signal.SIGKILL)
            print(file=agent.stdin, flush=True)
            held = int(agent.stdout.readline())
            wait_for(lambda: state_of(held) == "T")
            run.process.kill()
        with sensor.started(**watch) as run:
            assert (agent.stdout.readline(), state_of(by_its_user)) == ("0\n", "T")
            agent.communicate("\n")
    assert fails_open(run) == {"fail_open_stranded": 1}


def test_without_the_capability_it_says_what_is_missing(sensor):
    run = sensor.run(["true"], flags=PROTECT, wrapper=["setpriv", "--bounding-set", "-kill"], status=2)
    assert "protection needs CAP_KILL" in run.log.read_text()
