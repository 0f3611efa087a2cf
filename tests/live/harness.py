"""Starts picket over a workload, and reads what it wrote."""
import contextlib
import json
import os
import signal
import subprocess
import textwrap
from pathlib import Path

from conftest import BUILD, CLEAN_ENV, PICKET, json_lines, wait_for

PYTHON = "/usr/bin/python3"
WORKLOAD = str(BUILD / "tests/live/workload")
STAND_INS = Path(__file__).parent / "stand_ins"
API_KEY = "sk-proj-madeUp0123456789abcdef"
PASSWORD = "made-up-db-password"
SECRETS = {"OPENAI_API_KEY": API_KEY, "DATABASE_URL": f"postgresql://app:{PASSWORD}@127.0.0.1:5432/app"}
# Addresses reserved for documentation, given to the loopback device of a private network namespace.
FAR_V4, FAR_V6 = "192.0.2.7", "2001:db8::7"
OWN_NETWORK = ["unshare", "--net", "sh", "-c", f"ip link set lo up && ip address add {FAR_V4}/32 dev lo && "
               f'ip address add {FAR_V6}/128 dev lo nodad && exec "$@"', "sh"]
# ps and the like must see no process but their own.
OWN_PIDS = ["unshare", "--pid", "--fork", "--mount-proc"]


def rule(name, category, selection):
    return json.dumps({"title": name, "name": name, "level": "high",
                       "logsource": {"product": "linux", "category": category},
                       "detection": {"selection": selection, "condition": "selection"}})


def rotate(alert):
    return sorted(secret["name"] for secret in alert["rotate"])


def whole_lines(path):
    return json_lines(path.read_text().rpartition("\n")[0]) if path.exists() else []


class Run:
    """One run of picket. What it wrote can be read while it runs, too."""

    def __init__(self, folder):
        folder.mkdir()
        self.output, self.recording, self.log = folder / "alerts", folder / "events", folder / "log"
        self.process = None
        self.stdout = ""

    def records(self, kind, name=None):
        return [record for record in whole_lines(self.output)
                if record["type"] == kind and name in (None, record.get("rule", {}).get("name"))]

    def alerts(self, name=None):
        return self.records("alert", name)

    def fired(self):
        return [alert["rule"]["name"] for alert in self.alerts()]

    def suppressed_by(self, name=None):
        return [record["suppressed_by"] for record in self.records("suppressed", name)]

    def health(self, kind):
        return [record for record in self.records("health") if record["health"]["kind"] == kind]

    def counters(self):
        return self.health("stop")[0]["health"]["counters"]

    def losses(self):
        return {name: count for name, count in self.counters().items() if name.startswith("lost_")}

    def events(self, event_type="execute_process", **fields):
        return [event for event in whole_lines(self.recording) if event["event_type"] == event_type
                and all(event.get(field) == value for field, value in fields.items())]

    def event(self, event_type="execute_process", **fields):
        [only] = self.events(event_type, **fields)
        return only

    def text(self):
        return "".join(path.read_text() for path in (self.output, self.recording, self.log) if path.exists())

    def tell(self, line=""):
        self.process.stdin.write(f"{line}\n")
        self.process.stdin.flush()

    def hear(self):
        return self.process.stdout.readline().strip()

    def memory_kib(self):
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("RssAnon:")[1].split()[0])

    @contextlib.contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


class Sensor:
    def __init__(self, folder):
        self.folder = folder
        self.env = {**CLEAN_ENV, "HOME": str(folder), "XDG_STATE_HOME": str(folder / "state")}
        self.count = 0

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        path.chmod(mode)
        return str(path)

    def script(self, source, name="agent.py", **values):
        """An agent's command. `source` can use stand_ins/tools.py, and `values` as variables."""
        assignments = "".join(f"{key} = {value!r}\n" for key, value in values.items())
        return [PYTHON, self.write(name, (STAND_INS / "tools.py").read_text() + assignments + textwrap.dedent(source))]

    @contextlib.contextmanager
    def started(self, command=(), *, agent="demo", env=SECRETS, flags=(), config=None, rules=(), fold=False,
                record=False, wrapper=(), status=0, timeout=300):
        self.count += 1
        run = Run(self.folder / f"run{self.count}")
        argv = [*wrapper, PICKET, "run", "--output", run.output, "--show-suppressed", *flags]
        argv += ["--agent", agent] if agent else []
        argv += [] if fold else ["--no-fold"]
        argv += ["--record", run.recording] if record else []
        argv += ["--config", self.write("picket.yaml", json.dumps(config))] if config else []
        for path in rules:
            argv += ["--rules", path]
        argv += ["--", *command] if command else []
        with run.log.open("w") as log:
            run.process = subprocess.Popen([*map(os.fspath, argv)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                           stderr=log, text=True, cwd=self.folder, env={**self.env, **env},
                                           start_new_session=True)
        try:
            wait_for(lambda: run.process.poll() is not None or run.health("start"))
            yield run
            run.stdout = run.process.communicate(timeout=timeout)[0]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.process.pid, signal.SIGKILL)
            run.process.wait()
        assert run.process.returncode == status, run.log.read_text()
        assert API_KEY not in (text := run.text()) and PASSWORD not in text

    def run(self, command, **options):
        with self.started(command, **options) as run:
            return run

    def agent(self, source, values=None, **options):
        return self.run(self.script(source, **(values or {})), **options)

    def tools(self, *commands, inherit=False, **options):
        """Watches an agent that runs each command as a tool."""
        return self.agent("for command in commands: tool(*command, inherit=inherit)",
                          {"commands": commands, "inherit": inherit}, **options)

    @contextlib.contextmanager
    def already_running(self, command, env=SECRETS):
        """Starts `command` with no sensor, and waits for its first line."""
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=self.folder,
                              env={**self.env, **env}) as process:
            assert process.stdout.readline()
            yield process
