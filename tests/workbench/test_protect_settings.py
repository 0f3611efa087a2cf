"""The configuration's `protect`, and how a replayed event tells what protection did."""
import json

import pytest

from conftest import json_lines

TOOL = {"event_type": "execute_process", "agent": "letta", "agent_role": "tool", "tool_entry": True, "program": "env",
        "exe": "/usr/bin/python3", "command": "python3 -c import pickle; pickle.loads(x)", "secrets": [],
        "withheld_secrets": ["OPENAI_API_KEY"], "enforcement": "withheld"}


def lint(picket, tmp_path, protect, *flags, status=0):
    (tmp_path / "picket.yaml").write_text(f"protect: {protect}\n")
    done = picket("lint", "--config", "picket.yaml", *flags, status=status)
    return done.stdout + done.stderr


def test_lint_says_whether_a_blocked_rule_prevents_or_only_kills(picket, tmp_path):
    protect = "{mode: enforce, block: [b7f3c1d2-9a4e-4f61-8c25-3d0e6a7b1f48, credential_file_read]}"
    text = lint(picket, tmp_path, protect)
    assert "blocked: pickle_transport: prevents" in text and "blocked: credential_file_read: only kills" in text
    blocked = json.loads(lint(picket, tmp_path, protect, "--format", "json"))["blocked"]
    assert [(rule["name"], rule["effect"]) for rule in blocked] == [
        ("pickle_transport", "prevents"), ("credential_file_read", "kills")]


@pytest.mark.parametrize("protect, cause", [
    ("true", "takes {mode: enforce}"), ("{mode: dryrun}", "use enforce, dry-run or off"),
    ("{mode: enforce, blocks: [x]}", "did you mean `block`"), ("{agents: []}", "leave it out"),
    ("{block: [pickle_transprt]}", "did you mean `pickle_transport`"), ("{block: [{a: b}]}", "a list of names"),
    ("{block: [pickle_transport]}\noverrides: {pickle_transport: {enabled: false}}", "doesn't run")])
def test_a_mistake_is_named_with_its_line(picket, tmp_path, protect, cause):
    text = lint(picket, tmp_path, protect, status=1)
    assert "picket.yaml:1: " in text and cause in text


def test_lint_warns_of_an_agent_that_has_no_profile(picket, tmp_path):
    assert "did you mean `letta`" in lint(picket, tmp_path, "{agents: [leta]}", "--strict", status=1)


def test_an_unknown_mode_on_the_command_line_is_refused(picket):
    assert "use enforce, dry-run or off" in picket("run", "--protect=maybe", "--", "true", status=2).stderr


@pytest.mark.parametrize("form, place", [("json", None), ("ecs", "picket"), ("ocsf", "unmapped")])
def test_withholding_counts_as_enforcement_only_for_the_rule_about_it(picket, form, place):
    records = json_lines(picket("replay", "--format", form, "-", stdin=json.dumps(TOOL)).stdout)
    said = [record[place] if place else record for record in records]
    assert sorted((one["enforced"], one.get("enforcement")) for one in said) == [(False, None), (True, "withheld")]


def test_the_terminal_shows_what_was_done(picket):
    def shown(**fields):
        return picket("replay", "--format", "text", "-", stdin=json.dumps({**TOOL, **fields})).stdout
    assert "withheld OPENAI_API_KEY" in shown() and "\n  rotate" not in shown()
    slipped = shown(secrets=["GITHUB_TOKEN"], protection_failure="late", enforcement=None)
    assert "it failed open: late" in slipped and "\n  rotate" in slipped
