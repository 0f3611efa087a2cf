"""Runs stand_ins/hostile.py as an ordinary user, under a sensor with caps on its memory and time."""
import os
import resource
import time
from pathlib import Path

from conftest import SANITIZED, wait_for
from live.harness import OWN_NETWORK, SECRETS, STAND_INS

AS_NOBODY = {**SECRETS, "SUDO_UID": "65534", "SUDO_GID": "65534"}
MOST_MIB = 128
# Each part of an event that the watched code controls, and a size at or near its limit.
FULL_SIZES = {"arguments": 1_000_000, "variables": 25_000, "secret_names": 12_000, "script": 1_000_000, "ancestors": 30,
              "forks": 1300, "opens": 5000, "refused_opens": 5000, "connects": 2000, "queries": 500, "renames": 2000}


def hostile_agent(sensor, source, **values):
    os.chown(sensor.folder, 65534, 65534)
    return sensor.script((STAND_INS / "hostile.py").read_text() + source, **values)


def cap(run):
    """A sensor that runs away is ended, and takes no more of the machine."""
    if not SANITIZED:
        resource.prlimit(run.process.pid, resource.RLIMIT_CPU, (90, 90))
        resource.prlimit(run.process.pid, resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def cpu_seconds(run):
    """Of all its threads, those that have ended too."""
    process_clock = 2
    return time.clock_gettime(~run.process.pid << 3 | process_clock)


def peak_mib(run):
    return int(Path(f"/proc/{run.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def cost_of(sensor, part, size):
    """The sensor's CPU seconds for that part at that size, and its peak memory in MiB."""
    marker = sensor.write(f"done/{part}{size}/.netrc", "")
    agent = hostile_agent(sensor, f"say(); input(); {part}({size}); tool('cat', {marker!r}); input()")
    with sensor.started(agent, env=AS_NOBODY, fold=True, wrapper=OWN_NETWORK) as run:
        cap(run)
        run.hear()
        before = cpu_seconds(run)
        run.tell()
        wait_for(lambda: marker in run.output.read_text(), seconds=120, step=0.2)
        cost = cpu_seconds(run) - before, peak_mib(run)
        run.tell()
    return cost
