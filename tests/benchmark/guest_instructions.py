"""Counts the instructions of an open, an exec and an unrelated syscall on each hook path, in a guest.

The guest has one CPU, and its clock advances 1 ns an instruction, so the workload's own timing is a count. The workload
has real-time priority and the least of several tries is taken, so the count has the workload, the kernel and the hooks,
and none of the sensor's user space. An exec is a whole spawn and wait: the parent's part, and /bin/true from its fork
through its dynamic loader to its exit.
"""
import shlex
import shutil
import tempfile
from pathlib import Path

from benchmark.rig import AGENT_ENV, AS_WORKLOAD_USER
from conftest import json_lines
from guest import disk, kernels
from guest.machine import Guest
from live.harness import WORKLOAD

KERNEL = "6.12"
TRIES = 5
SPAWNS = 50
FILE = "/tmp/bench/project/src/main.c"
WORK = {"open": f"open 5000 {FILE}", "exec": f"spawn {SPAWNS} /bin/true", "syscall": "syscall 50000"}
# The sensor catches up in this time.
PAUSE = "spawn 1 /bin/sleep 0.2"
# The value of --hooks, or None for no picket. No hooks come first and last, which shows the noise.
CONTENDERS = {"no hooks": None, "tracepoint": "tracepoint", "fexit": "fexit", "no hooks again": None}


def make_image(folder: Path) -> Path:
    root = folder / "root"
    disk.make_small_system(root)
    shutil.copy(WORKLOAD, root / "usr/bin")
    # In place of busybox's. Its `true` is static, and so opens no library.
    for name in "chrt", "true":
        (root / "usr/bin" / name).unlink(missing_ok=True)
        disk.add_program(root, disk.require(name), name)
    disk.make_image(root, folder / "image", "400M")
    return folder / "image"


def check_sensor(guest: Guest, hooks: str) -> None:
    health = {record["health"]["kind"]: record for record in json_lines(guest.output(f"cat /tmp/{hooks}/feed"))
              if record["type"] == "health"}
    assert f"with {hooks} hooks" in health["start"]["message"] and not {"hook_failed", "loss"} & set(health), health
    agents = json_lines(guest.output(f"picket agents --format json --state-dir /tmp/{hooks}"))
    assert sum(agent["tool_runs"] for agent in agents) == TRIES * (SPAWNS + len(WORK)), agents


def count(guest: Guest, hooks: str | None) -> dict[str, float]:
    command = ["chrt", "--fifo", "50", *AS_WORKLOAD_USER, "workload", "serve"]
    if hooks:
        guest.run(f"mkdir -m 700 /tmp/{hooks}")
        command = ["picket", "run", "--agent", "bench", "--hooks", hooks, "--state-dir", f"/tmp/{hooks}",
                   "--output", f"/tmp/{hooks}/feed", "--", *command]
    environment = [f"{name}={value}" for name, value in AGENT_ENV.items()]
    answers = guest.output(f"cd /tmp/bench; {shlex.join(['env', '-i', *environment, *command])} <work").split()
    assert len(answers) == 2 * TRIES * len(WORK), answers
    if hooks:
        check_sensor(guest, hooks)
    counts = [float(answer) for answer in answers[1::2]]
    return {operation: min(counts[place::len(WORK)]) for place, operation in enumerate(WORK)}


def instructions_per_operation() -> dict[str, dict[str, float]]:
    """By each operation of WORK, and then by each of CONTENDERS."""
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        folder = Path(name)
        # Not sleep=off: the clock would race ahead while the guest awaits its disk.
        with Guest(kernels.fetch(KERNEL), make_image(folder), folder / "console",
                   flags=["-icount", "shift=0"]) as guest:
            # Until its generator is seeded, the kernel pays more for the random numbers of each exec.
            guest.run("head -c 1 /dev/random")
            guest.write(FILE, "")
            guest.write("/tmp/bench/work", "".join(f"{PAUSE}\n{line}\n" for line in WORK.values()) * TRIES)
            counts = {contender: count(guest, hooks) for contender, hooks in CONTENDERS.items()}
    return {operation: {contender: each[operation] for contender, each in counts.items()} for operation in WORK}
