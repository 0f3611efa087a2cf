"""Under more load than the ring holds, every loss is counted, and attribution recovers."""
from live.harness import WORKLOAD, rule, wait_for

TINY_RING = {"limits": {"ring": "64KiB"}}


def test_with_a_tiny_ring_delivered_plus_lost_equals_generated(sensor):
    marker = sensor.write("rule.yml", rule("marker", "process_creation", {"command|endswith": "workload marker"}))
    spawn = f"{WORKLOAD} spawn 25000 {WORKLOAD} marker"
    with sensor.started(["sh", "-c", f"read -r _; {spawn}; read -r _; {spawn}"], config=TINY_RING, env={},
                        rules=[marker]) as run:
        with run.paused():
            run.tell()
            run.hear()
        wait_for(lambda: run.health("loss"))
        run.tell()
    # The two spawners' own commands end in the marker too.
    assert len(run.alerts()) + run.losses()["lost_exec"] == 50_003 and run.losses()["lost_exec"] > 20_000
    assert sum(record["health"]["counters"].get("lost_exec", 0) for record in run.health("loss")) == (
        run.losses()["lost_exec"])


def test_a_flood_of_opens_pushes_out_neither_an_exec_nor_an_environ_record(sensor):
    sensor.write(".env", "")
    agent = sensor.script("""
        input()
        for _ in range(20):
            tool(workload, "open", "10000", ".env")
            tool("cat", f"/proc/{os.getpid()}/environ", inherit=True)
        say()
    """, workload=WORKLOAD)
    # Folded, as by default: an alert for each open would overrun the output rather than the ring.
    with sensor.started(agent, fold=True) as run, run.paused():
        run.tell()
        run.hear()

    def matches(name):
        return sum(alert["count"] for alert in run.alerts(name))

    assert matches("secret_inheritance") == matches("environ_read") == 20
    assert list(run.losses()) == ["lost_open"]
    assert matches("credential_file_read") + run.losses()["lost_open"] >= 200_000


def test_attribution_recovers_for_a_tool_whose_fork_and_exec_were_lost(sensor):
    agent = sensor.script("""
        input()
        tool(workload, "spawn", "500", workload)
        unseen = subprocess.Popen(["sh", "-c", "read -r _; cat /proc/$$/environ; :"], stdin=subprocess.PIPE,
                                  stdout=subprocess.DEVNULL)
        say()
        input()
        unseen.communicate(b"\\n")
    """, workload=WORKLOAD)
    with sensor.started(agent, config=TINY_RING) as run:
        with run.paused():
            run.tell()
            run.hear()
        wait_for(lambda: run.health("loss"))
        run.tell()
    event = run.alerts("environ_read")[0]["event"]
    assert (event["agent"], event["agent_role"], event["ancestor_programs"]) == ("demo", "tool", ["dash", "agent.py"])
    assert event["target_secrets"] == ["OPENAI_API_KEY", "DATABASE_URL"]


def test_memory_levels_off_though_exits_are_lost(sensor):
    agent = sensor.script("""
        for line in sys.stdin:
            crowd = subprocess.Popen([workload, "crowd", "2000"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            crowd.stdout.readline()
            tool(workload, "fork", "18000")
            say()
            input()
            crowd.communicate()
            say()
    """, workload=WORKLOAD)
    memory = []
    # ASan would hold on to freed memory.
    with sensor.started(agent, config={**TINY_RING, "heartbeat": "100ms"},
                        env={"ASAN_OPTIONS": "quarantine_size_mb=0"}) as run:
        for _ in range(5):
            run.tell()
            run.hear()
            with run.paused():
                run.tell()
                run.hear()
            beats = len(run.health("heartbeat"))
            wait_for(lambda: any(beat["health"]["counters"]["processes"] == 1
                                 for beat in run.health("heartbeat")[beats:]))
            memory.append(run.memory_kib())
    assert run.losses()["lost_exit"] > 4000 and memory[-1] - memory[1] < 2048
