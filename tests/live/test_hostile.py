"""No watched process can stall, bloat or silence the sensor."""
import json
import os
import signal
import statistics
import time
from datetime import datetime

import pytest

from conftest import SANITIZED, wait_for
from live.harness import OWN_NETWORK, PYTHON, WORKLOAD
from live.hostile import AS_NOBODY, FULL_SIZES, MOST_MIB, cap, cost_of, hostile_agent, peak_mib


@pytest.mark.parametrize("part, size", FULL_SIZES.items())
def test_ten_times_as_much_costs_at_most_fifteen_times(sensor, capsys, part, size):
    # On a shared core the same work takes up to 1.6 times as long from one second to the next.
    rounds = [(cost_of(sensor, part, size // 10)[0], *cost_of(sensor, part, size)) for _ in range(3)]
    smalls, larges, peaks = zip(*rounds)
    small, large, peak = statistics.mean(smalls), statistics.mean(larges), max(peaks)
    with capsys.disabled():
        print(f"\n{part}: {small:.3f} s, then {large:.3f} s ({large / small:.1f}x) and {peak:.0f} MiB")
    assert large <= 15 * small and (SANITIZED or (peak < MOST_MIB and max(larges) < 5))


def test_a_restart_among_large_processes_stays_within_the_budget(sensor):
    agent = sensor.script("""
        sleepers = [subprocess.Popen(["/bin/sh", "-c", "read line", *[str(n)] * 40_000, *["x" * 100_000] * 8],
                                     stdin=subprocess.PIPE) for n in range(200)]
        say()
        input()
    """)
    with sensor.already_running(agent) as process:
        with sensor.started(flags=["--pid", str(process.pid)], env={}) as run:
            assert run.health("start")[0]["health"]["counters"]["processes"] == 201
            assert SANITIZED or peak_mib(run) < MOST_MIB
            process.communicate("\n")


def test_too_many_processes_are_evicted_counted_and_alerted_at_no_cost_to_others(sensor):
    sensor.write(".env", "")
    run = sensor.agent("""
        other = subprocess.Popen(["sh", "-c", "read line; cat .env"], stdin=subprocess.PIPE, env=CLEAN)
        crowd = subprocess.Popen([workload, "crowd", "6000"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=CLEAN)
        crowd.stdout.readline()
        other.communicate(b"\\n")
        crowd.communicate()
    """, {"workload": WORKLOAD}, config={"limits": {"memory": "8MiB"}}, fold=True)
    flood = run.alerts("event_flood")[0]["event"]
    assert run.counters()["evictions"] >= flood["dropped"] > 0 and flood["program"] == "workload"
    assert run.alerts("credential_file_read")[0]["event"]["tool_command"] == "read line; cat .env"


WORST = """
import itertools, os, socket, subprocess
def forever(act):
    if os.fork() == 0:
        for n in itertools.count():
            try:
                act(n)
            except OSError:
                pass
forever(lambda n: open(".env.%d" % (n % 5000), "a+").close())
forever(lambda n: os.open("/etc/shadow", 0))
forever(lambda n: open("/proc/self/environ").close())
forever(lambda n: socket.socket().connect(("127.0.0.1", 9)))
forever(lambda n: subprocess.run(["true", *["redis-cli sshpass -px " * 450] * 100]))
forever(lambda n: subprocess.run(["/bin/sh", "long.sh"], env={f"AA{i}_TOKEN": f"k{n}x{i}" for i in range(9000)}))
os.wait()
"""


def seconds_until_alerted(feed, path):
    """From the kernel's time of the open to the arrival of its alert."""
    text = ""
    while f'opened {path}"' not in text or not text.endswith("\n"):
        text += wait_for(feed.read, seconds=20)
    [line] = [line for line in text.splitlines() if f'opened {path}"' in line]
    return time.time() - datetime.fromisoformat(json.loads(line)["event"]["time"].replace("Z", "+00:00")).timestamp()


def test_one_tool_at_its_worst_costs_another_no_alert_and_under_a_second(sensor, capsys):
    sensor.write("long.sh", "exit\n" + "A" * 1_000_000)
    paths = [sensor.write(f"planted/{n}/.netrc", "") for n in range(100)]
    agent = hostile_agent(sensor, """
flood = subprocess.Popen([PYTHON, "-c", worst], start_new_session=True)
try:
    while line := input():
        tool("cat", line)
finally:
    os.killpg(flood.pid, 9)
""", worst=WORST)
    delays = []
    with sensor.started(agent, env=AS_NOBODY, fold=True, wrapper=OWN_NETWORK) as run, run.output.open() as feed:
        try:
            cap(run)
            time.sleep(2)
            for path in paths:
                run.tell(path)
                delays.append(seconds_until_alerted(feed, path))
            peak = peak_mib(run)
        finally:
            run.tell()
            run.process.wait(60)
    with capsys.disabled():
        print(f"\nthe slowest of {len(delays)} alerts took {max(delays):.2f} s; the sensor held {peak:.0f} MiB")
    assert SANITIZED or (max(delays) < 1 and peak < MOST_MIB)
    assert run.alerts("event_flood")[0]["event"]["tool_command"].startswith(PYTHON)


# In its mount namespace, `slow` is a FUSE mount that never answers.
DEAD_MOUNT = ["unshare", "--mount", "sh", "-ec", "exec 9<>/dev/fuse; mount -i -t fuse none slow "
              '-o fd=9,rootmode=40000,user_id=0,group_id=0,allow_other; exec "$@"', "sh"]


def test_a_dead_mount_holds_up_only_the_tool_that_uses_it(sensor, picket):
    (sensor.folder / "slow").mkdir()
    state = sensor.folder / "kept"
    agent = sensor.script("""
        scripts = "for n in $(seq 40); do sh slow/$n.sh & done; wait"
        say(subprocess.Popen([*mount, "sh", "-c", scripts], env=CLEAN, start_new_session=True).pid)
        input()
        for n in range(20):
            with open(f"{n}.py", "w") as script:
                script.write("import sys, pickle; pickle.dump(1, sys.stdout.buffer)")
            tool(PYTHON, f"{n}.py")
            os.remove(f"{n}.py")
        input()
    """, mount=DEAD_MOUNT)
    with sensor.started(agent, flags=["--state-dir", state], status=128 + signal.SIGTERM) as run:
        stuck = int(run.hear())
        try:
            run.tell()
            wait_for(lambda: len(run.alerts("pickle_transport")) == 20, seconds=10)
            assert "is watching" in picket("status", "--state-dir", state).stdout
            run.process.terminate()
            wait_for(lambda: run.health("stop"), seconds=5)
        finally:
            os.killpg(stuck, signal.SIGKILL)
    assert [alert["event"]["script_status"] for alert in run.alerts("tool_unobservable")] == ["stalled"] * 40


def test_a_slow_user_database_holds_up_nothing(sensor):
    sensor.write(".env", "")
    # Its /etc/passwd is a FIFO with no writer, so each lookup of a name waits for good.
    wrapper = ["unshare", "--mount", "sh", "-ec", 'mkfifo passwd; mount --bind passwd /etc/passwd; exec "$@"', "sh"]
    run = sensor.agent("for user in range(1000, 1010): tool('cat', '.env', user=user)", wrapper=wrapper, timeout=20)
    assert [alert["event"]["user"] for alert in run.alerts()] == [str(user) for user in range(1000, 1010)]
