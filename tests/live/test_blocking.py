"""`protect.block` ends a tool before it runs, or else its whole run, and never the agent."""
import json

import pytest

from live import agents
from live.harness import PYTHON, rule
from live.protection import KILLED, outputs, told

PICKLES = "open('ran', 'w'); import pickle, sys; sys.stdout.buffer.write(pickle.dumps(1))"


def blocking(*rules, **more):
    return {"config": {"protect": {"mode": "enforce", "block": rules}, **more}, "flags": []}


@pytest.mark.parametrize("launcher", [[], ["timeout", "9"]])
@pytest.mark.parametrize("form", ["code", "script"])
def test_a_first_program_never_runs(sensor, launcher, form):
    tool = ["-c", PICKLES] if form == "code" else [sensor.write("tool.py", PICKLES)]
    run, results = outputs(sensor, [*launcher, PYTHON, *tool], [PYTHON, "-c", "print(1)"],
                           **blocking("pickle_transport"))
    assert results == [(KILLED, ""), (0, "1\n")] and not (sensor.folder / "ran").exists()
    [alert] = run.alerts("pickle_transport")
    assert (alert["enforced"], alert["enforcement"], run.counters()["enforced_prevented"]) == (True, "prevented", 1)


def test_a_rule_that_is_not_named_blocks_nothing_whatever_its_action(sensor):
    netzilo = json.loads(rule("stern", "process_creation", {"program": "echo"})) | {"action": "block"}
    run, results = outputs(sensor, ["echo", "1"], [PYTHON, "-c", PICKLES], **blocking("credential_file_read"),
                           rules=["builtin", sensor.write("stern.yml", json.dumps(netzilo))])
    assert [status for status, _ in results] == [0, 0]
    assert [run.alerts(name)[0]["enforced"] for name in ("stern", "pickle_transport")] == [False, False]


def test_a_filter_exempts_from_blocking(sensor):
    known = {"title": "known", "filter": {"rules": ["pickle_transport"], "known": {"command|contains": "trusted"},
                                          "condition": "not known"}}
    _, results = outputs(sensor, [PYTHON, "-c", PICKLES, "trusted"], [PYTHON, "-c", PICKLES],
                         rules=["builtin", sensor.write("known.yml", json.dumps(known))],
                         **blocking("pickle_transport"))
    assert [status for status, _ in results] == [0, KILLED]


def test_a_later_match_ends_that_run_and_no_other(sensor):
    sensor.write(".aws/credentials", "[default]\naws_secret_access_key = madeUpAwsKey0123456789abcdefghijklmnopqr\n")
    run = sensor.agent("""
        bystander = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
        # The pipe stays open until the orphan is dead too.
        say(output("sh", "-c", "(setsid sleep 99 &); cat .aws/credentials >/dev/null; sleep 99", timeout=30)[0])
        open(".aws/credentials").close()
        bystander.communicate()
        say(bystander.returncode)
    """, **blocking("credential_file_read"))
    assert run.stdout.split() == [str(KILLED), "0"]
    assert [told(alert) for alert in run.alerts("credential_file_read")] == [
        ("credential_file_read", "killed", ["aws_secret_access_key"])]


def test_a_correlation_can_be_blocked(sensor):
    steps = [rule(name, "process_creation", {"program": name}) for name in ("id", "uname")]
    both = {"title": "survey", "name": "survey", "level": "high", "correlation": {
        "type": "temporal_ordered", "rules": ["id", "uname"], "group-by": ["tool_call_id"], "timespan": "1m"}}
    run, results = outputs(sensor, ["sh", "-c", "uname; id; sleep 0.2"], ["sh", "-c", "id; uname; sleep 99"],
                           rules=[sensor.write("survey.yml", "\n---\n".join([*steps, json.dumps(both)]))],
                           **blocking("survey"))
    assert [status for status, _ in results] == [0, KILLED]
    assert [told(alert) for alert in run.alerts()] == [("survey", "killed", [])]


def test_a_match_on_the_agent_itself_ends_nothing(sensor):
    opens = sensor.write("opens.yml", rule("opens", "file_access", {"file_path|endswith": "/prize"}))
    sensor.write("prize", "")
    run = sensor.agent("open('prize').close(); output('sleep', '0.2'); say()", rules=[opens], **blocking("opens"))
    assert run.stdout == "done\n" and [alert["enforced"] for alert in run.alerts("opens")] == [False]


@pytest.mark.parametrize("version, status", [("0.16.7", 1), ("0.16.8", 0)])
def test_letta_with_pickles_is_blocked_and_its_mended_release_is_not(sensor, version, status):
    run = sensor.run(agents.letta(sensor, version, tool="open('ran', 'w')\n" + agents.PLAIN_TOOL), agent=None,
                     status=status, **blocking("pickle_transport"))
    assert (sensor.folder / "ran").exists() == (status == 0) == (run.stdout == "42\n")
