"""Runs `picket audit` as sudo would, and reads its three reports."""
import contextlib
import json
import os
import signal
import subprocess

from conftest import PICKET
from live.harness import PYTHON, SECRETS, wait_for

NOBODY = 65534
SUDO = {"SUDO_UID": str(NOBODY), "SUDO_GID": str(NOBODY)}
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
SYSTEM = ["--ro-bind", "/usr", "/usr", "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64",
          "--symlink", "usr/bin", "/bin", "--chdir", "/"]
BWRAP = ["/usr/bin/bwrap", "--clearenv", "--unshare-all", *SYSTEM, "--proc", "/proc"]
SEALED = ["env", "-i", *BWRAP]
IDLE_TOOL = [PYTHON, "-c", "print(6 * 7)"]
EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


class Audit:
    def __init__(self, folder):
        folder.mkdir()
        self.json_path, self.page, self.log = folder / "report.json", folder / "report.html", folder / "log"
        self.process = None
        self.text = ""
        self.report = {}

    def __getitem__(self, key):
        return self.report[key]

    def steps(self, status):
        return [step["step"] for step in self["steps"] if step["status"] == status]

    def findings(self, step, level):
        return " ".join(one["text"] for one in self["steps"][step - 1]["findings"] if one["level"] == level)

    def mend(self, step):
        return " ".join(self["steps"][step - 1]["mend"])

    def exposures(self):
        return {secret["name"]: secret["exposure"] for secret in self["rotate"]}

    def rotation(self):
        return {secret["name"]: secret["status"] for secret in self["rotation"]}

    def all_output(self):
        return self.text + self.json_path.read_text() + self.page.read_text() + self.log.read_text()


class Auditor:
    def __init__(self, sensor):
        self.sensor = sensor
        self.folder = sensor.folder
        os.chown(self.folder, NOBODY, NOBODY)
        self.count = 0

    @contextlib.contextmanager
    def started(self, command=(), *, flags=(), env=SECRETS, sudo=SUDO, config=None):
        """Every audit is also checked for what holds of them all: the exit status, secrecy and the text's size."""
        self.count += 1
        audit = Audit(self.folder / f"audit{self.count}")
        argv = [PICKET, "audit", "--output", audit.json_path, "--output", audit.page, *flags]
        argv += ["--config", self.sensor.write("picket.yaml", json.dumps(config))] if config else []
        argv += ["--", *command] if command else []
        with audit.log.open("w") as log:
            audit.process = subprocess.Popen(
                [*map(os.fspath, argv)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True,
                cwd=self.folder, env={**self.sensor.env, **sudo, **env}, start_new_session=True)
        try:
            wait_for(lambda: audit.process.poll() is not None or "auditing" in audit.log.read_text())
            yield audit
            audit.text = audit.process.communicate(timeout=120)[0]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(audit.process.pid, signal.SIGKILL)
            audit.process.wait()
        assert audit.json_path.exists(), audit.log.read_text()
        audit.report = json.loads(audit.json_path.read_text())
        assert audit.process.returncode == EXIT_STATUS[audit["verdict"]], audit.log.read_text()
        # Every made-up secret in these tests has one of these words in it.
        assert not [word for word in ("madeUp", "made-up") if word in audit.all_output()]
        lines = audit.text.splitlines()
        assert len(lines) <= 36 and max(map(len, lines)) <= 100, audit.text

    def run(self, command, **options):
        with self.started(command, **options) as audit:
            return audit

    def agent(self, source, values=None, **options):
        return self.run(self.sensor.script(source, **(values or {})), **options)

    def runs(self, *commands, inherit=True):
        """The command of an agent that runs each command as a tool."""
        return self.sensor.script("for command in commands: tool(*command, inherit=inherit, check=True)",
                                  commands=commands, inherit=inherit)

    def tools(self, *commands, inherit=True, **options):
        return self.run(self.runs(*commands, inherit=inherit), **options)
