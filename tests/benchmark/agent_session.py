"""Times a real coding agent's session of 100 commands: unwatched, watched, and under --protect.

The model is scripted and answers at once, so no wait for it hides picket's cost. A shell times the agent from its start
to its exit, which leaves out picket's own start and end. The contenders take turns, each time in a fresh home and
state folder, and unwatched runs twice to show the noise.
"""
import itertools
import statistics
import subprocess
import tempfile
from pathlib import Path

from agents.session import HERE, USER, Session
from live.harness import Run
from live.protection import fails_open

AGENT = "claude"
COMMANDS = 100
ROUNDS = 5
TRIES = 4
# picket's flags, or None for no picket.
CONTENDERS = {"unwatched": None, "watched": [], "protected": ["--protect"], "unwatched again": None}
WORK = ["git status --short", "ls -l", "grep -n project README.md", "cat README.md", "echo A line. >>README.md",
        "git diff --stat", "find . -name '*.md' | wc -l", "sed -n 1,5p README.md", "git log --oneline -3"]
TIMED = ["bash", "-c", 'start=$EPOCHREALTIME; "$@" >&2 && echo $start $EPOCHREALTIME', "bash"]
AS_USER = ["setpriv", "--reuid", USER, "--regid", USER, "--clear-groups"]


def script() -> list[str]:
    """Only a shell that ran a command can print its mark. The last one shows the model what a tool inherits."""
    commands = [*itertools.islice(itertools.cycle(WORK), COMMANDS - 1), "env"]
    return [f"{command} && printf 'ran-%d-well\\n' {number}" for number, command in enumerate(commands)]


def check_sensor(session: Session, run: Run, protects: bool) -> None:
    assert sum(agent["tool_runs"] for agent in session.agents_listed()) == COMMANDS
    assert run.losses() == {} and fails_open(run) == {}, run.counters()
    assert not protects or run.counters()["enforced_withheld"] >= COMMANDS, run.counters()


def time_session(session: Session, flags: list[str] | None) -> float:
    command, run = [*TIMED, *session.agent(AGENT, *script())], Run(session.folder / "run")
    if flags is None:
        done = session.on_island([*map(str, AS_USER), *command])
    else:
        done = session.picket("run", "--output", run.output, *flags, "--", *command)
    assert done.returncode == 0, done.stderr
    received, protects = session.received(), flags == CONTENDERS["protected"]
    assert all(f"ran-{number}-well" in received for number in range(COMMANDS))
    assert session.leaked() == ([] if protects else sorted(session.secrets)), session.leaked()
    if flags is not None:
        check_sensor(session, run, protects)
    start, end = map(float, done.stdout.split())
    return end - start


def time_fresh_session(installed: Path, flags: list[str] | None) -> float:
    with tempfile.TemporaryDirectory(prefix="agent-", dir="/var/tmp") as folder:
        Path(folder).chmod(0o755)
        return time_session(Session(Path(folder), installed), flags)


def median_seconds() -> dict[str, float]:
    """For each of CONTENDERS: the median round's best try, since single sessions vary by a quarter."""
    installed = Path(subprocess.check_output([HERE / "install"], text=True).strip())
    names = list(CONTENDERS)
    times = {name: [] for name in names}
    for number in range(ROUNDS * TRIES):
        # Each try starts one further on, so that no contender always has the same place.
        for name in names[number % len(names):] + names[:number % len(names)]:
            times[name].append(time_fresh_session(installed, CONTENDERS[name]))
    return {name: statistics.median(min(each[first:first + TRIES]) for first in range(0, len(each), TRIES))
            for name, each in times.items()}
