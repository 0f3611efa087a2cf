"""Protection with every core busy."""
import contextlib
import os
import random
import select
import signal
import subprocess
import time

import pytest

from conftest import CLEAN_ENV, ROOT, wait_for
from live.harness import PYTHON
from live.protection import KILLED, PROTECT, fails_open

# Each thread keeps one tool running, and counts those that got the key.
CROWD = """
    import collections, concurrent.futures
    def status(_):
        return subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        say(dict(collections.Counter(pool.map(status, range(count)))))
"""
UNTIL_TOLD = """
    import collections, threading
    statuses, lock = collections.Counter(), threading.Lock()
    def work(command, end):
        while not end.is_set():
            status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
            with lock:
                statuses[status] += 1
    say()
    for _ in sys.stdin:
        end = threading.Event()
        threads = [threading.Thread(target=work, args=(command, end)) for command in commands]
        for thread in threads:
            thread.start()
        input()
        end.set()
        for thread in threads:
            thread.join()
        say(sorted(statuses))
"""


@pytest.fixture(autouse=True)
def busy_cores():
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"], env=CLEAN_ENV) for _ in os.sched_getaffinity(0)]
    yield
    for loop in loops:
        loop.kill()
        loop.wait()


def test_none_of_10000_tools_gets_a_secret(sensor):
    run = sensor.agent(CROWD, {"command": ["printenv", "OPENAI_API_KEY"], "count": 10_000}, flags=PROTECT, fold=True)
    assert run.stdout == "{1: 10000}\n" and fails_open(run) == {} and run.counters()["enforced_withheld"] == 10_000


@pytest.mark.parametrize("agent", ["demo", None], ids=["named", "recognised"])
def test_the_very_first_tool_gets_none(sensor, agent):
    at_once = sensor.write("bin/aider", "#!/bin/sh\nprintenv OPENAI_API_KEY\necho $?\n", 0o755)
    assert {sensor.run([at_once], agent=agent, flags=PROTECT).stdout for _ in range(10)} == {"1\n"}


def test_a_pickling_tool_never_runs_its_first_statement(sensor):
    tool = sensor.write("tool.py", "open('ran', 'w')\nimport pickle, sys\npickle.dump(1, sys.stdout.buffer)\n")
    run = sensor.agent(CROWD, {"command": [PYTHON, tool], "count": 1000}, fold=True,
                       config={"protect": {"mode": "enforce", "block": ["pickle_transport"]}})
    assert run.stdout == f"{{{KILLED}: 1000}}\n" and not (sensor.folder / "ran").exists()
    assert run.counters()["enforced_prevented"] == 1000


def test_every_tool_still_ends_when_picket_is_killed_at_200_random_moments(sensor):
    ask = ["printenv", "OPENAI_API_KEY"]
    commands = [ask, ask, ["timeout", "60", "nice", *ask], ["unshare", "--fork", *ask]]
    with sensor.already_running(sensor.script(UNTIL_TOLD, commands=commands)) as agent, contextlib.ExitStack() as end:
        end.callback(agent.kill)
        for _ in range(200):
            with sensor.started(flags=[*PROTECT, "--pid", str(agent.pid)], env={}, status=KILLED, fold=True,
                                rules=[ROOT / "signatures/rules/secret_inheritance.yml"]) as run:
                print(file=agent.stdin, flush=True)
                time.sleep(random.uniform(0.005, 0.05))
                os.killpg(run.process.pid, signal.SIGKILL)
                print(file=agent.stdin, flush=True)
                wait_for(lambda: select.select([agent.stdout], [], [], 0)[0])
                statuses = agent.stdout.readline()
        assert statuses == "[0, 1]\n"
