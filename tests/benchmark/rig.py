"""Runs a workload under picket, under a peer or unwatched, and reads what picket has cost."""
import contextlib
import os
import re
import subprocess
import time
from pathlib import Path

from conftest import BUILD, CLEAN_ENV, DATA, PICKET, descriptor_details
from live.harness import SECRETS

# No other process has this user, so the peers' `-u` sees the workload alone.
UID = "61234"
ON_WORKLOAD_CORE = ["taskset", "-c", "0"]
AS_WORKLOAD_USER = ["setpriv", "--reuid", UID, "--regid", UID, "--clear-groups"]
PADDING = {f"SETTING_{number:02}": "x" * 88 for number in range(39)}
AGENT_ENV = {**CLEAN_ENV, **SECRETS, **PADDING}  # 4 KB.
SIGMAHQ = ["--rules", "builtin", "--rules", DATA / "sigmahq/linux"]
ALL_RULES = [*SIGMAHQ, "--rules", DATA / "sigmahq/scale.yml", "--rules", DATA / "netzilo/rules"]


class Agent:
    """Answers each line of work with one line. What it starts is a tool that holds its secrets."""

    def __init__(self, process):
        self.process = process

    def run(self, command):
        self.process.stdin.write(f"{command}\n")
        self.process.stdin.flush()
        answer = self.process.stdout.readline()
        assert answer, f"no answer to {command}"
        return answer


@contextlib.contextmanager
def started(argv, **options):
    with subprocess.Popen([*map(os.fspath, argv)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          **{"env": CLEAN_ENV, **options}) as process:
        yield process


@contextlib.contextmanager
def unwatched(folder, before=()):
    with started([*before, *AS_WORKLOAD_USER, *ON_WORKLOAD_CORE, "./workload", "serve"], env=AGENT_ENV, cwd=folder,
                 stderr=subprocess.DEVNULL) as process:
        agent = Agent(process)
        agent.run("syscall 1")
        yield agent


def watched(folder, *flags, output="alerts", as_agent=True, before=()):
    flags = *(["--agent", "bench"] if as_agent else []), "--state-dir", "state", "--output", output, *flags
    return unwatched(folder, [*before, PICKET, "run", *flags, "--"])


def watched_on_one_core(folder):
    """Each of the sensor's threads takes its time from the workload, as on a busy host."""
    return watched(folder, before=ON_WORKLOAD_CORE)


@contextlib.contextmanager
def baseline(*arguments):
    with started([BUILD / "tests/benchmark/baseline", *arguments]) as process:
        assert process.stdout.readline() == "ready\n"
        yield


@contextlib.contextmanager
def beside_baseline(folder, program):
    with baseline(program, *([UID] if program == "name" else [])), unwatched(folder) as agent:
        yield agent


@contextlib.contextmanager
def beside_peer(folder, name):
    """The peers need tracefs, which they get in a mount namespace of their own."""
    log = folder / name
    script = f"mount -t tracefs none /sys/kernel/tracing; exec stdbuf -oL {name} -u {UID}"
    with log.open("w") as output, subprocess.Popen(["unshare", "--mount", "sh", "-c", script], env=CLEAN_ENV,
                                                   stdout=output, stderr=output) as peer:
        try:
            with unwatched(folder) as agent:
                while "true" not in log.read_text():
                    assert peer.poll() is None, log.read_text()
                    agent.run("spawn 1 /bin/true")
                    time.sleep(0.05)
                yield agent
        finally:
            peer.kill()
    log.unlink()


def cpu_seconds(pid):
    """By the process's own CPU clock, which also has the threads that have ended."""
    return time.clock_gettime(~pid << 3 | 2)


def bpf_total(pid, key):
    """A counter of the process's BPF programs and maps, summed."""
    texts = set(descriptor_details(pid))
    return sum(int(value) for text in texts for value in re.findall(rf"^{key}:\s*(\d+)", text, re.M))


def memory_mib(pid):
    """Resident memory, with each BPF map counted once: whole, and not by its mappings."""
    mappings = re.split(r"^(?=[0-9a-f]+-)", Path(f"/proc/{pid}/smaps").read_text(), flags=re.M)[1:]
    resident_kib = sum(int(re.search(r"^Rss:\s*(\d+)", text, re.M)[1]) for text in mappings if "bpf-map" not in text)
    return resident_kib / 1024 + bpf_total(pid, "memlock") / 2**20


def resources_of(argv):
    """The seconds, CPU seconds and peak MiB of a whole process."""
    start = time.monotonic()
    with subprocess.Popen([*map(os.fspath, argv)], env=CLEAN_ENV, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{argv} failed"
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def repeated_events(path, count):
    lines = (DATA / "commands/events.jsonl").read_bytes().splitlines(keepends=True)
    with path.open("wb") as file:
        file.writelines(lines[number % len(lines)] for number in range(count))
    return path
