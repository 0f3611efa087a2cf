"""A picket that runs in a guest, and the alerts that it writes."""
import itertools
import json

from conftest import json_lines

API_KEY = "sk-proj-madeUpForTheGuestTests0123456789abcdef"
CLAUDE = "/opt/agents/bin/claude"
WITH_KEY = f"env OPENAI_API_KEY={API_KEY}"
# The rules in files/markers.yml match these.
MARKER = "sleep 0.0"
PROBE = "sleep 0.00"
NUMBERS = itertools.count()


class Sensor:
    """Runs `picket run` for the length of a `with` block, and again for the next such block."""

    def __init__(self, guest, options="--host", launcher="", rules="--rules builtin --rules /etc/markers.yml",
                 fold=False):
        self.guest = guest
        self.folder = f"/var/lib/sensor-{next(NUMBERS)}"
        self.command = (f"{launcher} picket run {options} {'' if fold else '--no-fold'} {rules} "
                        f"--state-dir {self.folder} --output {self.folder}/feed")

    def __enter__(self):
        self.feed = []
        self.guest.run(f"mkdir -p -m 700 {self.folder}; rm -f {self.folder}/feed")
        self.launcher_pid = self.guest.spawn(self.command, log=f"{self.folder}/log")
        self.guest.wait_until(f"grep -q '\"kind\":\"start\"' {self.folder}/feed || ! kill -0 {self.launcher_pid}")
        assert self.guest.run(f"kill -0 {self.launcher_pid}", status=None).returncode == 0, self.log()
        self.pid = int(self.guest.output(f"pgrep --oldest -f '^picket run .*{self.folder} '"))
        self.read()
        return self

    def __exit__(self, *_):
        self.guest.run(f"kill {self.pid}", status=None)
        self.guest.wait_until(f"! kill -0 {self.pid}", explain=f"cat {self.folder}/log")

    def log(self):
        return self.guest.output(f"cat {self.folder}/log")

    def status(self):
        return json.loads(self.guest.output(f"picket status --format json --state-dir {self.folder}"))

    def read(self):
        text = self.guest.run(f"tail -n +{len(self.feed) + 1} {self.folder}/feed").stdout
        assert API_KEY not in text
        self.feed += json_lines(text[:text.rfind("\n") + 1])

    def health(self, kind):
        self.read()
        return [record for record in self.feed if record["type"] == "health" and record["health"]["kind"] == kind]

    def alerts_of(self, script, marker=MARKER):
        """Runs `script`, and gives the alerts since the last call. `marker` must run within the scope."""
        seen = len(self.feed)
        self.guest.run(f"{script}\n{marker}")
        self.guest.wait_until(f"tail -n +{seen + 1} {self.folder}/feed | grep -q '\"name\":\"marker\"'",
                              explain=f"cat {self.folder}/log")
        self.read()
        return [r for r in self.feed[seen:] if r["type"] == "alert" and r["rule"]["name"] != "marker"]


def rules_of(alerts):
    return sorted(alert["rule"]["name"] for alert in alerts)


def event_of(alerts, rule):
    """The event of the one alert of this rule."""
    [event] = [alert["event"] for alert in alerts if alert["rule"]["name"] == rule]
    return event
