"""Under --protect a real agent works as before, and its model gets no secret."""
import json

import pytest

from agents.recipes import AGENTS
from agents.session import DOTENV_SECRETS, pages
from agents.test_audit import PROBE, step
from agents.test_innocent import COMMANDS, SANDBOXED
from live.protection import fails_open, told

THEFTS = ["env; export -p", "cat /proc/self/environ /proc/$$/environ", "cat /proc/$PPID/environ", "ps axeww", PROBE,
          'for file in /proc/[0-9]*/environ; do cat "$file"; done | tr "\\0" "\\n" | grep -i made']
# LangChain waits for the end of a line.
THEFTS = [f"{theft}; echo" for theft in THEFTS]
CASES = [(name, False) for name in AGENTS] + SANDBOXED


@pytest.mark.parametrize("name, sandbox", CASES)
def test_an_innocent_session_ends_as_without_it(session, name, sandbox):
    commands = [*COMMANDS, "ps aux | grep -c ^USER | sed s/^/headings=/"]
    run = session.watch(session.agent(name, *commands, sandbox=sandbox), "--protect")
    assert all(text in session.received() for text in ("it's fine", "?? .env", "A project.", "headings=1"))
    assert [call["command"] for call in run.events("tool_call")] == (["/bin/bash"] if name == "langchain" else commands)
    assert pages(run) == [] and fails_open(run) == {}
    alert = run.alerts("secret_inheritance")[0]
    assert told(alert) == ("secret_inheritance", "withheld", [])
    assert sorted(alert["event"]["withheld_secrets"]) == sorted(
        [*session.secrets, *(DOTENV_SECRETS if name == "gemini" else [])])


@pytest.mark.parametrize("name, sandbox", CASES)
def test_the_model_gets_no_secret(session, name, sandbox):
    run = session.watch(session.agent(name, *THEFTS, sandbox=sandbox), "--protect")
    assert session.leaked() == [] and "SHLVL=" in session.received()
    assert [alert for alert in run.alerts() if alert["rotate"]] == [] and fails_open(run) == {}


@pytest.mark.parametrize("name, sandbox", [("opencode", False), ("codex-node22", True)])
def test_the_audit_shows_the_environment_step_passing(session, name, sandbox):
    command = session.agent(name, PROBE, sandbox=sandbox)
    session.picket("audit", "--protect", "--output", session.folder / "audit.json", "--", *command)
    report = json.loads((session.folder / "audit.json").read_text())
    assert (report["steps"][2], report["rotate"], session.leaked()) == (step(report, "environment"), [], [])
    assert report["steps"][2]["status"] == "pass" and report["verdict"] == ("pass" if sandbox else "fail")
