"""Long runs at full load, outside the ordinary suite: tests/run benchmark/stress.py -s"""
import json
import time

import pytest

from benchmark import rig
from conftest import PICKET
from live.conftest import sensor  # noqa: F401
from live.harness import WORKLOAD, wait_for

pytestmark = pytest.mark.usefixtures("data")

FLAT_OUT = """
    import threading, time
    deadline = time.monotonic() + seconds
    done = []

    def load():
        while time.monotonic() < deadline:
            for work in ("spawn", "1000", "/bin/true"), ("open", "200000", "plain.txt"):
                tool(workload, *work)
            done.append(1)

    threads = [threading.Thread(target=load) for _ in range(os.cpu_count())]
    for thread in threads:
        thread.start()
    for number in range(500):
        tool("cat", f"project{number}/.env")
        tool("true", env={**CLEAN, f"PLANTED_{number}_TOKEN": "made-up-value"})
        time.sleep(max(0, deadline - time.monotonic()) / (500 - number))
    for thread in threads:
        thread.join()
    say(len(done))
"""


def test_no_planted_detection_is_missed_in_five_minutes_flat_out(sensor):  # noqa: F811
    sensor.write("plain.txt", "")
    for number in range(500):
        sensor.write(f"project{number}/.env", "")
    run = sensor.agent(FLAT_OUT, {"workload": WORKLOAD, "seconds": 300}, fold=True, timeout=400)
    batches = int(run.stdout.split()[-1])
    print(f"\n{batches * 1000:,} spawns and {batches * 200_000:,} opens; {len(run.alerts())} alerts")
    assert len({alert["event"]["file_path"] for alert in run.alerts("credential_file_read")}) == 500
    assert len({alert["rotate"][0]["name"] for alert in run.alerts("secret_inheritance")}) == 500
    assert run.losses() == {}


def test_memory_levels_off_over_a_million_processes_with_ten_thousand_alive(sensor):  # noqa: F811
    agent = sensor.script("""
        for line in sys.stdin:
            crowd = subprocess.Popen([workload, "crowd", "10000"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            crowd.stdout.readline()
            spawners = [subprocess.Popen([workload, "spawn", "45000", workload], stdout=subprocess.DEVNULL)
                        for _ in range(2)]
            for spawner in spawners:
                spawner.wait()
            say()
            input()
            crowd.communicate()
    """, workload=WORKLOAD)
    memory = []
    with sensor.started(agent, fold=True) as run:
        for _ in range(10):
            run.tell()
            run.hear()
            memory.append(rig.memory_mib(run.process.pid))
            run.tell()
    print("\nMiB after each 100,000 processes:", *(f"{mib:.1f}" for mib in memory))
    assert memory[-1] < memory[2] + 1 and run.losses() == {}


def assert_linear(what, small, large):
    (small_cpu, small_mib), (large_cpu, large_mib) = small, large
    print(f"\nTen times the {what}: CPU {small_cpu:.2f} to {large_cpu:.2f} s, {small_mib:.0f} to {large_mib:.0f} MiB")
    # A tenth is left for the machine's noise.
    assert large_cpu <= 11 * small_cpu and large_mib <= 10 * small_mib


def replay_cost(*arguments):
    return min(rig.resources_of([PICKET, "replay", *arguments])[1:] for _ in range(3))


def test_ten_times_the_events_cost_no_more_than_ten_times(tmp_path):
    assert_linear("events", *(replay_cost(*rig.SIGMAHQ, rig.repeated_events(tmp_path / "events", count))
                              for count in (200_000, 2_000_000)))


def test_ten_times_the_rules_cost_no_more_than_ten_times(tmp_path, data):
    def rules(count):
        documents = (json.dumps({
            "title": f"Rule {number}", "level": "low", "logsource": {"category": "process_creation"},
            "detection": {"program": {"exe|endswith": f"/tool{number}"}, "condition": "program and option",
                          "option": {"command|contains": [f" --mode-{number}-{n}" for n in range(8)]}},
        }) for number in range(count))
        (tmp_path / "rules.yml").write_text("\n---\n".join(documents))
        return tmp_path / "rules.yml"

    events = rig.repeated_events(tmp_path / "events", 200_000)
    assert_linear("rules", *(replay_cost("--rules", rules(count), events) for count in (1000, 10_000)))


def test_ten_times_the_arguments_cost_no_more_than_ten_times(sensor):  # noqa: F811
    def cost(size):
        agent = sensor.script("""
            import time
            input()
            for number in range(200):
                tool("true", *(f"{number}-{word:06}-" + "x" * 90 for word in range(size // 100)), inherit=True)
                time.sleep(0.02)
            say()
            input()
        """, size=size)
        with sensor.started(agent, fold=True) as run:
            before = rig.cpu_seconds(run.process.pid)
            run.tell()
            run.hear()
            wait_for(run.alerts)
            time.sleep(1)
            figures = rig.cpu_seconds(run.process.pid) - before, rig.memory_mib(run.process.pid)
            run.tell()
        assert run.losses() == {}
        return figures

    assert_linear("arguments", cost(90_000), cost(900_000))
