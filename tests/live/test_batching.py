"""In a burst, plain programs don't each wake the sensor. Whatever can't wait still does."""
import re
import shlex
import shutil
from pathlib import Path

import pytest

from conftest import SANITIZED
from live.harness import WORKLOAD, rule

EXECS = 600
# Of 200 scripts. Each read races a delete, and a sanitizer makes the sensor several times slower.
FEWEST_READ = 1 if SANITIZED else 160
# The same file is a plain program under one name, and a shell under the other.
SCRIPTS_IN_BURSTS = """
    for i in range(200):
        tool("./plain", "-c", "")
        for _ in range(3):
            tool("true")
        os.rename("plain", "dash")
        with open(f"tool{i}", "w") as script:
            script.write(": marker")
        tool("./dash", script.name)
        os.unlink(script.name)
        os.rename("dash", "plain")
"""


def wake_ups(run):
    return int(re.search(r"^voluntary_ctxt_switches:\s*(\d+)", Path(f"/proc/{run.process.pid}/status").read_text(),
                         re.M)[1])


@pytest.mark.parametrize("agent", ["demo", None])
def test_a_burst_is_seen_whole_in_few_wake_ups(sensor, agent):
    marker = sensor.write("rule.yml", rule("marker", "process_creation", {"command|contains": "marker"}))
    with sensor.started([WORKLOAD, "serve"], agent=agent, rules=[marker]) as run:
        before = wake_ups(run)
        run.tell(f"spawn {EXECS} {WORKLOAD} marker")
        run.hear()
        woken = wake_ups(run) - before
    assert run.fired() == ["marker"] * EXECS and run.losses() == {}
    assert woken < EXECS * 2 // 3


def test_a_tools_script_is_read_while_programs_outside_agents_come_in_bursts(sensor):
    marker = sensor.write("rule.yml", rule("marker", "process_creation", {"script|contains": "marker"}))
    shutil.copy("/bin/dash", sensor.folder / "plain")
    agent = shlex.join(sensor.script(SCRIPTS_IN_BURSTS, name="bursts.py"))
    with sensor.started(["sh", "-c", f"{WORKLOAD} spawn-each-ms 60000 /bin/true & {agent}; kill $!"], agent=None,
                        rules=[marker], config={"agents": [{"name": "demo", "scripts": ["bursts.py"]}]}) as run:
        pass
    print(f"{len(run.alerts())} of 200 scripts were read")
    assert len(run.alerts()) + run.counters().get("scripts_gone", 0) == 200
    assert len(run.alerts()) >= FEWEST_READ


def test_a_script_is_read_in_a_burst_though_its_shell_was_a_plain_program(sensor):
    shutil.copy("/bin/dash", sensor.folder / "plain")
    marker = sensor.write("rule.yml", rule("marker", "process_creation", {"script|contains": "marker"}))
    run = sensor.agent(SCRIPTS_IN_BURSTS, rules=[marker])
    print(f"{len(run.alerts())} of 200 scripts were read")
    assert len(run.alerts()) + run.counters().get("scripts_gone", 0) == 200
    assert len(run.alerts()) >= FEWEST_READ
