"""Made-up events, a rule that matches them all, and picket run over them."""
import contextlib
import json
import os
import socket
import subprocess

import pytest

from conftest import CLEAN_ENV, PICKET, json_lines

RULE = """
title: Tool inherits secrets
name: feed_rule
id: 5b1f6d1e-4c0a-4a53-9d55-0f6b0f3c2a11
author: The picket tests
description: A tool run started with secrets in its environment.
tags: [attack.credential-access, attack.t1552.001, attack.t1059]
level: high
rotate: secrets
logsource: {product: linux, category: process_creation}
detection:
  selection: {command|contains: tool.py, secrets|exists: true}
  condition: selection
"""

live = pytest.mark.skipif(os.geteuid() != 0, reason="the live sensor needs root")


def secret(name, fingerprint):
    return {"name": name, "provider": name.split("_")[0].title(), "fingerprint": fingerprint, "key_id": "k1"}


def event(number, details=None, **fields):
    details = details or [secret("OPENAI_API_KEY", "f-openai")]
    return {"event_id": f"e{number}", "event_type": "execute_process", "time": "2026-03-01T12:00:00.250000Z",
            "hostname": "web-1", "pid": 1000 + number, "exe": "/usr/bin/python3", "argv": ["python3", "tool.py"],
            "command": "python3 tool.py", "agent": "letta", "agent_role": "tool", "tool_entry": True,
            "secrets": [detail["name"] for detail in details], "secret_details": details, **fields}


def events(count, start=0):
    return [event(number) for number in range(start, start + count)]


def alerts(records):
    return [record for record in records if record["type"] == "alert"]


def event_ids(records):
    return [alert["event"]["event_id"] for alert in alerts(records)]


def expected_ids(count):
    return [f"e{number}" for number in range(count)]


def health(records, kind):
    return [record for record in records if record["type"] == "health" and record["health"]["kind"] == kind]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Feed:
    """picket with the given `outputs` and one state folder. Every record also goes to a local file."""

    def __init__(self, folder, *outputs, rule=RULE, **config):
        self.folder = folder
        self.state = folder / "state"
        self.local = folder / "local.jsonl"
        self.process = None
        (folder / "rule.yml").write_text(rule)
        self.configure(*outputs, **config)

    def configure(self, *outputs, **config):
        (self.folder / "picket.yml").write_text(
            json.dumps({"rules": ["rule.yml"], "outputs": [str(self.local), *outputs], **config}, default=str))

    def command(self, name, *args):
        return [PICKET, name, "--config", "picket.yml", "--state-dir", self.state, *args]

    @contextlib.contextmanager
    def started(self, *args, name="replay", wrapper=()):
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen([*wrapper, *self.command(name, *args)], cwd=self.folder, env=CLEAN_ENV,
                                            stdin=subprocess.PIPE, stderr=log, text=True)
        with self.process:
            try:
                yield self.process
            finally:
                self.process.kill()

    def replaying(self, *args, drain="60s", wrapper=()):
        return self.started("--no-fold", "--drain-timeout", drain, *args, "-", wrapper=wrapper)

    def send(self, batch):
        self.process.stdin.writelines(json.dumps(one) + "\n" for one in batch)
        self.process.stdin.flush()

    def finish(self, status=0):
        self.process.stdin.close()
        assert status in (self.process.wait(120), None), self.log()

    def replay(self, batch, *args, status=0, drain="60s"):
        with self.replaying(*args, drain=drain):
            self.send(batch)
            self.finish(status)

    def log(self):
        return (self.folder / "log").read_text()

    def records(self):
        text = self.local.read_text() if self.local.exists() else ""
        return json_lines(text[:text.rfind("\n") + 1])

    def spool(self, *args, status=0):
        result = subprocess.run(self.command("spool", *args), cwd=self.folder, env=CLEAN_ENV, capture_output=True,
                                text=True)
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    def spooled(self, state="waiting"):
        """How many alerts are `waiting` or `set_aside`."""
        return sum(sink[state]["alerts"] for sink in json_lines(self.spool("--format", "json")))
