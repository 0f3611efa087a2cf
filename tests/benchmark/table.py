"""Prints each cost of picket beside its baseline from the same run. Give words to pick measures."""
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from pathlib import Path

from benchmark import agent_session, guest_instructions, rig
from conftest import BUILD, CLEAN_ENV, DATA, PICKET, ROOT
from live.harness import WORKLOAD

ROUNDS = 9
TRIES = 7


def row(measure, figure, beside, value, unit, target):
    print(f"{measure:<38}{figure:>11}  {beside:<34}{value:>7.2f}{unit:<4}<= {target:<6g}"
          f"{'met' if value <= target else 'MISSED'}", flush=True)


def aside(text):
    print(f"{'':<51}{text}", flush=True)


def matching(_):
    report = subprocess.check_output([BUILD / "matching_benchmark", "--benchmark_format=json", DATA], env=CLEAN_ENV)
    [result] = json.loads(report)["benchmarks"]
    bare, engine, scaled = (result[f"{name}_ns"] for name in ("vectorscan", "engine", "scaled"))
    row("Matching an event", f"{engine:.0f} ns", f"bare Vectorscan, {bare:.0f} ns", engine / bare, "x", 1.5)
    row("  with scale.yml", f"{scaled:.0f} ns", "the line above", scaled / engine, "x", 2)


def replay(folder):
    events = rig.repeated_events(folder / "events.jsonl", 1_000_000)
    ours, theirs = (min(rig.resources_of(argv)[0] for _ in range(3)) for argv in (
        [PICKET, "replay", *rig.SIGMAHQ, events], ["jq", "-c", ".", events]))
    row("Replay of a million events", f"{ours:.2f} s", f"jq -c ., {theirs:.2f} s", ours / theirs, "x", 0.25)


def take_turns(folder, work, contenders):
    """Nanoseconds for each contender: the median round's best try. Turns spread the machine's noise."""
    rounds = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            with contender(folder) as agent:
                rounds[name].append(min(float(agent.run(work)) for _ in range(TRIES)))
    return {name: statistics.median(times) for name, times in rounds.items()}


def nanoseconds(count):
    return f"{count / 1000:.0f} us" if count > 50_000 else f"{count:.0f} ns"


def compare(measure, figures, targets, ours="picket", shown=nanoseconds):
    """A row for each target, and the noise: how far the second run of a baseline is from its first."""
    for name, target in targets.items():
        theirs = figures[name]
        row(measure, shown(figures[ours]), f"{name}, {shown(theirs)}", figures[ours] / theirs, "x", target)
        measure = ""
    for name in targets:
        if again := figures.get(f"{name} again"):
            aside(f"{name} again, {shown(again)}: {again / figures[name]:.2f}x")


def spawn(folder):
    times = take_turns(folder, "spawn 300 /bin/true", {
        "unwatched": rig.unwatched, "one core": rig.watched_on_one_core, "picket": rig.watched,
        "unwatched again": rig.unwatched, "execsnoop": partial(rig.beside_peer, name="execsnoop")})
    compare("Spawn and wait, on one core", times, {"unwatched": 1.1}, ours="one core")
    times.pop("unwatched again")
    compare("  with a core to spare", times, {"unwatched": 1.05, "execsnoop": 1})


def protection(folder):
    times = {"watched": [], "protected": []}
    for _ in range(ROUNDS):
        for name, flags in ("watched", []), ("protected", ["--protect"]):
            with rig.watched(folder, *flags) as agent:
                times[name] += map(int, agent.run("time-spawns 1000 /bin/true").split())
    watched, protected = (statistics.quantiles(each, n=100) for each in times.values())
    for measure, cut, target in ("Delay added by --protect, median", 49, 200), ("  at p99", 98, 2000):
        # Against the median, so that the machine's own slow starts count against picket.
        row(measure, f"{protected[cut] / 1000:.0f} us", f"watched, median, {watched[49] / 1000:.0f} us",
            (protected[cut] - watched[49]) / 1000, " us", target)
    aside(f"watched, p99, {watched[98] / 1000:.0f} us")


def open_and_close(folder):
    (folder / "project/src").mkdir(parents=True)
    (folder / "project/src/main.c").touch()
    times = take_turns(folder, f"open 30000 {folder}/project/src/main.c", {
        "unwatched": rig.unwatched, "picket": rig.watched_on_one_core, "unwatched again": rig.unwatched,
        "a name lookup": partial(rig.beside_baseline, program="name"),
        "opensnoop": partial(rig.beside_peer, name="opensnoop")})
    compare("Open and close, on one core", times, {"unwatched": 1.25, "a name lookup": 1.05, "opensnoop": 1})


def syscall(folder):
    empty = partial(rig.beside_baseline, program="empty")
    times = take_turns(folder, "syscall 300000", {
        "an empty program": empty, "picket": rig.watched, "an empty program again": empty})
    compare("An unrelated syscall", times, {"an empty program": 1.05})


def real_agent(_):
    times = agent_session.median_seconds()
    compare("A coding agent's 100 commands", times, {"unwatched": 1.02}, "watched", "{:.2f} s".format)
    times.pop("unwatched again")
    compare("  under --protect", times, {"unwatched": 1.02}, "protected", "{:.2f} s".format)


def fexit(_):
    for operation, counts in guest_instructions.instructions_per_operation().items():
        compare(f"Instructions with fexit: {operation}", counts, {"tracepoint": 1}, "fexit", "{:,.0f}".format)
        aside(f"no hooks, {counts['no hooks']:,.0f}; again, {counts['no hooks again']:,.0f}")


def build(folder):
    for name in "CMakeLists.txt", "bpf", "userspace", "signatures", "packaging", "docs", "README.md":
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    (folder / "build.sh").write_text("""
        taskset -pc 0-1023 $$ >/dev/null
        TIMEFORMAT='%U %S'
        build() { cmake -S . -B build -G Ninja -DCMAKE_UNITY_BUILD=OFF && ninja -C build picket_base; } &>log
        { time build; } 2>cpu""")
    with rig.baseline("stats"), rig.watched(folder) as agent:
        pid = agent.process.pid
        before = rig.cpu_seconds(pid)
        agent.run("spawn 1 /bin/bash build.sh")
        ours = rig.cpu_seconds(pid) - before + rig.bpf_total(pid, "run_time_ns") / 1e9
    assert (folder / "build/userspace/base/libpicket_base.a").exists(), (folder / "log").read_text()
    theirs = sum(map(float, (folder / "cpu").read_text().split()))
    row("A C++ build: sensor and BPF", f"{ours:.2f} s", f"the build's CPU, {theirs:.0f} s", 100 * ours / theirs, "%", 1)


def share_of_core(agent, work):
    before, start = rig.cpu_seconds(agent.process.pid), time.monotonic()
    agent.run(work)
    return 100 * (rig.cpu_seconds(agent.process.pid) - before) / (time.monotonic() - start)


def steady_load(folder):
    with rig.watched(folder) as agent:
        in_agent = share_of_core(agent, "spawn-each-ms 20000 ./workload")
        idle = share_of_core(agent, "spawn 1 /bin/sleep 20")
    with rig.watched(folder, as_agent=False) as agent:
        outside = share_of_core(agent, "spawn-each-ms 20000 ./workload")
    row("1,000 execs a second under an agent", f"{in_agent * 10:.0f} us each", "a core", in_agent, "%", 2)
    row("  outside any agent", f"{outside * 10:.1f} us each", "a core", outside, "%", 1)
    row("Idle", "", "a core", idle, "%", 0.1)


def latency(folder):
    def read_delays():
        with (folder / "pipe").open() as pipe:
            arrivals = [(time.time(), line) for line in pipe]
        return [1000 * (arrived - datetime.fromisoformat(record["event"]["time"]).timestamp())
                for arrived, line in arrivals if (record := json.loads(line))["type"] == "alert"]

    os.mkfifo(folder / "pipe")
    with ThreadPoolExecutor() as pool:
        reader = pool.submit(read_delays)
        with rig.watched(folder, "--no-fold", output="pipe") as agent:
            agent.run("spawn-each-ms 5000 ./workload")
    cuts = statistics.quantiles(reader.result(), n=100)
    row("Exec to written alert, p99", f"{cuts[98]:.2f} ms", f"median, {cuts[49]:.2f} ms", cuts[98], " ms", 10)


def start_and_memory(folder):
    with rig.watched(folder) as agent:
        agent.run("spawn 3000 /bin/true")
        memory, maps = rig.memory_mib(agent.process.pid), rig.bpf_total(agent.process.pid, "memlock") / 2**20
    row("Memory, with the shipped pack", f"{memory:.1f} MiB", f"of it in BPF, {maps:.1f} MiB", memory, " MiB", 40)
    starts = []
    for _ in range(5):
        start = time.monotonic()
        with rig.watched(folder, *rig.ALL_RULES) as agent:
            starts.append(time.monotonic() - start)
            agent.run("spawn 3000 /bin/true")
            memory = rig.memory_mib(agent.process.pid)
    row("Memory, with all shared rules", f"{memory:.1f} MiB", "", memory, " MiB", 64)
    row("Start, with all shared rules", f"{statistics.median(starts):.2f} s", "", statistics.median(starts), " s", 1)


def main():
    if os.geteuid() != 0 or not DATA.is_dir():
        sys.exit("The benchmarks need root, and the reference data in ../shared/data.")
    print(f"{'Measure':<38}{'picket':>11}  {'Beside':<34}{'Result':>8}   Target")
    for measure in (matching, replay, spawn, protection, open_and_close, syscall, real_agent, fexit, build,
                    steady_load, latency, start_and_memory):
        if all(word not in measure.__name__ for word in sys.argv[1:] or [""]):
            continue
        with tempfile.TemporaryDirectory(prefix="bench-") as folder:
            shutil.chown(folder, int(rig.UID))
            Path(folder).chmod(0o755)
            shutil.copy(WORKLOAD, folder)
            measure(Path(folder))


if __name__ == "__main__":
    main()
