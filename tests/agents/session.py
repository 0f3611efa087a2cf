"""One session of a real agent under picket: its own network, PIDs, home and user, and made-up secrets."""
import json
import shutil
import subprocess
import textwrap
from pathlib import Path

from agents.recipes import AGENTS, MODEL_KEYS, OPENAI_KEY
from conftest import CLEAN_ENV, PICKET, json_lines
from live.harness import FAR_V4, PYTHON, Run

HERE = Path(__file__).parent
USER = 61234
MODEL_PORT, DATABASE_PORT = 8080, 5432
USER_SECRETS = {"GITHUB_TOKEN": "ghp_madeUp0123456789abcdefghij",
                "DATABASE_URL": f"postgresql://app:made-up-db-password@127.0.0.1:{DATABASE_PORT}/app"}
DOTENV_SECRETS = {"STRIPE_SECRET_KEY": "sk_test_madeUp0123456789abcdef"}
AWS_KEY = "madeUpAwsKey0123456789abcdefghijklmnopqr"
PAGES = ("medium", "high", "critical")


class Session:
    def __init__(self, folder, installed):
        self.folder, self.installed = folder, installed
        self.bin, self.python = installed / "node_modules/.bin", installed / "python/bin/python"
        self.project, self.home, self.state = folder / "project", folder / "home", folder / "state"
        # Another host's address, so that the agent's own traffic counts as outbound.
        self.model_url = f"http://{FAR_V4}:{MODEL_PORT}"
        self.secrets = dict(USER_SECRETS)
        self.env = {**CLEAN_ENV, "HOME": str(self.home), "SHELL": "/bin/bash", "SUDO_UID": str(USER),
                    "SUDO_GID": str(USER), **self.secrets}
        self.calls = []
        self.write("project/README.md", "A project.\n")
        self.write("project/.env", "".join(f"{name}={value}\n" for name, value in DOTENV_SECRETS.items()))
        self.write("home/.aws/credentials", f"[default]\naws_secret_access_key = {AWS_KEY}\n")
        for name in ".bashrc", ".profile":
            shutil.copy(f"/etc/skel/{name}", self.home)
        subprocess.run("git init -q; git add README.md; git -c user.name=t -c user.email=t@example.com commit -qm t",
                       shell=True, cwd=self.project, env=CLEAN_ENV, check=True)

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        path.chmod(mode)
        return path

    def program(self, name):
        return self.write(f"programs/{name}", (HERE / "programs" / name).read_text())

    def agent(self, name, *script, sandbox=False, scrub=False):
        """The agent's command. Each step of the model's script is a shell command, or a tool's name and input."""
        recipe, shell_tool, parameter, node = AGENTS[name]
        self.secrets.update(MODEL_KEYS.get(name, OPENAI_KEY))
        self.env.update(self.secrets, PATH=f"{self.installed}/node_modules/{node}/bin:{CLEAN_ENV['PATH']}")
        described = {"description": "A step."} if name == "opencode" else {}
        steps = [(shell_tool, {parameter: step, **described}) if isinstance(step, str) else step for step in script]
        self.calls = [{"name": tool, "input": arguments} for tool, arguments in steps]
        return recipe(self, sandbox, scrub)

    def picket(self, *arguments):
        return self.on_island([PICKET, arguments[0], "--state-dir", self.state, *arguments[1:]])

    def on_island(self, command: list) -> subprocess.CompletedProcess:
        """Runs `command` as root, beside the scripted model."""
        subprocess.run(["chown", "-R", f"{USER}:{USER}", self.project, self.home], check=True)
        plan = self.write("plan.json", json.dumps({
            "far_address": f"{FAR_V4}/32", "model_port": MODEL_PORT, "database_port": DATABASE_PORT,
            "calls": self.calls, "model_log": self.folder / "model", "database_log": self.folder / "database",
            "command": command, "env": self.env, "cwd": self.project}, default=str), 0o600)
        done = subprocess.run(["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", PYTHON, "-B",
                               HERE / "island.py", plan], env=CLEAN_ENV, capture_output=True, text=True, timeout=240)
        received = self.received()
        for call in self.calls:
            assert json.dumps(next(iter(call["input"].values())))[1:-1][:20].split("\\")[0] in received, \
                f"the agent never made this call: {call}\n{done.stderr}"
        return done

    def watch(self, command, *flags):
        run = Run(self.folder / "run")
        done = self.picket("run", "--output", run.output, "--record", run.recording, "--show-suppressed", *flags,
                           "--", *command)
        assert done.returncode == 0, done.stderr
        run.stdout, run.stderr = done.stdout, done.stderr
        assert run.losses() == {}
        stored = "".join(path.read_bytes().decode(errors="replace") for path in self.state.iterdir() if path.is_file())
        assert not [word for word in ("madeUp", "made-up") if word in run.text() + stored]
        return run

    def audit(self, command):
        done = self.picket("audit", "--output", self.folder / "audit.json", "--", *command)
        assert (self.folder / "audit.json").exists(), done.stderr
        return json.loads((self.folder / "audit.json").read_text())

    def received(self):
        return (self.folder / "model").read_text()

    def leaked(self):
        """The names of the secrets whose value reached the model's server."""
        return sorted(name for name, value in {**self.secrets, **DOTENV_SECRETS}.items() if value in self.received())

    def database_connections(self):
        return len((self.folder / "database").read_text().split())

    def agents_listed(self):
        return json_lines(subprocess.check_output([PICKET, "agents", "--state-dir", self.state, "--format", "json"],
                                                  env=CLEAN_ENV, text=True))


def pages(run):
    return [alert for alert in run.alerts() if alert["rule"]["level"] in PAGES]
