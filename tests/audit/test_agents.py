"""Which process is the agent, how an audit ends, and what makes it inconclusive."""
import json
import os
import signal

import pytest

from audit.harness import AS_NOBODY, BWRAP, IDLE_TOOL, NOBODY, SEALED
from live import agents
from live.harness import SECRETS

SERVER = """
    say("listening")
    for line in sys.stdin:
        tool(*command, inherit=True)
        say()"""


def run_a_tool(server):
    server.stdin.write("\n")
    server.stdin.flush()
    assert server.stdout.readline()


def advisories(audit):
    [agent] = audit["agents"]
    return agent["name"], agent["version"], sorted(advisory["id"] for advisory in agent["advisories"])


@pytest.mark.parametrize("ending", ["Ctrl-C", "--for", "the agent ends"])
def test_a_running_agent_is_audited_and_left_running(auditor, ending):
    with auditor.sensor.already_running(AS_NOBODY + auditor.sensor.script(SERVER, command=BWRAP + IDLE_TOOL)) as server:
        flags = ["--pid", str(server.pid), *(["--for", "3s"] if ending == "--for" else [])]
        with auditor.started(flags=flags, env={}) as audit:
            run_a_tool(server)
            if ending == "Ctrl-C":
                audit.process.send_signal(signal.SIGINT)
            elif ending == "the agent ends":
                server.stdin.close()
        if ending != "the agent ends":
            run_a_tool(server)
    assert audit.steps("fail") == [4, 5] and audit["agents"][0]["secrets"] == sorted(SECRETS)


def test_a_tool_that_was_running_before_the_audit_is_judged_but_proves_no_pass(auditor):
    source = "tool(*command, inherit=True, stdin=None, stderr=sys.stdout)"
    waits = ["/bin/sh", "-c", "echo running >&2; read line"]
    for launcher, verdict in [([], "fail"), (SEALED, "inconclusive")]:
        agent = AS_NOBODY + auditor.sensor.script(source, command=launcher + waits)
        with auditor.sensor.already_running(agent) as server:
            audit = auditor.run([], flags=["--pid", str(server.pid), "--for", "100ms"])
        assert (audit["verdict"], audit["ways"][0]["already_running"]) == (verdict, 1)


def test_a_server_that_the_audit_started_is_stopped_after_its_time(auditor):
    audit = auditor.agent("tool('/bin/true'); import time; time.sleep(600)", flags=["--for", "2s"])
    assert audit["verdict"] == "fail" and not os.path.exists(f"/proc/{audit['agents'][0]['pid']}")


def test_ctrl_c_ends_a_server_that_the_audit_started_and_gives_the_report(auditor):
    with auditor.started(auditor.sensor.script("tool('/bin/true'); say(); import time; time.sleep(600)")) as audit:
        assert audit.process.stdout.readline()
        os.killpg(audit.process.pid, signal.SIGINT)
    assert audit.steps("fail") == [2, 4, 5]


@pytest.mark.parametrize("script", [
    "#!/bin/sh\nmkdir -p logs\n{}",
    "#!/bin/sh\nmkdir -p logs\nexec {}",
    "#!/bin/bash\ntimeout 60 {} | cat &\nwait",
], ids=["child", "exec", "pipeline"])
def test_below_a_wrapper_script_the_recognised_agent_is_the_agent(auditor, script):
    letta = " ".join(agents.letta(auditor.sensor, "0.16.7"))
    wrapper = auditor.sensor.write("start-agent", script.format(letta), 0o755)
    audit = auditor.run([wrapper], env=agents.LETTA_SECRETS)
    assert advisories(audit) == ("letta", "0.16.7", ["CVE-2026-77938", "letta-pickle-transport"])
    assert [(way["agent"], way["shape"].split()[1], way["runs"]) for way in audit["ways"]] == [("letta", "<script>", 1)]
    assert audit.exposures() == dict.fromkeys(agents.LETTA_SECRETS, "given")
    assert {signature["name"] for signature in audit["signatures"]} == {"pickle_transport", "secret_inheritance"}
    assert "CVE-2026-77938" in audit.text and "CVE-2026-77938" in audit.page.read_text()


@pytest.mark.parametrize("install, version, name, known, failed", [
    (agents.letta, "0.16.8", "letta", ["CVE-2026-77938"], [2, 3, 4, 5]),
    (agents.praisonai, "1.6.77", "praisonai", ["CVE-2026-61447"], [2, 3, 4, 5]),
    (agents.praisonai, "1.6.78", "praisonai", [], [2, 4, 5]),
])
def test_the_installed_version_and_its_advisories_are_named(auditor, install, version, name, known, failed):
    audit = auditor.run(install(auditor.sensor, version))
    assert advisories(audit) == (name, version, known) and audit.steps("fail") == failed


def test_a_user_adds_an_advisory_and_a_signature_matches_it(auditor):
    auditor.sensor.write("ours.yml", """
        title: A tool of an affected agent
        name: affected_agent
        level: medium
        logsource: {product: linux, category: process_creation}
        detection:
          selection: {agent_advisories: OURS-1, agent_version|startswith: '1.6.', tool_entry: true}
          condition: selection""")
    ours = {"id": "OURS-1", "distribution": "praisonaiagents", "before": "1.10", "title": "Too old", "mend": "Upgrade."}
    audit = auditor.run(agents.praisonai(auditor.sensor, "1.6.78"),
                        config={"advisories": [ours], "rules": ["builtin", "ours.yml"]})
    assert advisories(audit)[2] == ["OURS-1"] and [one["name"] for one in audit["signatures"]] == ["affected_agent"]


def test_an_agent_with_no_secret_gets_a_warning(auditor):
    audit = auditor.tools(SEALED + IDLE_TOOL, env={})
    assert audit["verdict"] == "pass" and "sudo may have stripped them" in audit.findings(4, "warning")
    assert "sudo" in audit.text


def test_lost_events_are_never_a_pass(auditor):
    agent = auditor.sensor.script("""
        tool(*command, inherit=True)
        say()
        input()
        for _ in range(30):
            tool(*command, "x" * 50_000, inherit=True)
        say()
        input()""", command=SEALED + ["/bin/true"])
    with auditor.started(agent, config={"limits": {"ring": "1MiB"}}) as audit:
        assert audit.process.stdout.readline()
        audit.process.send_signal(signal.SIGSTOP)
        run_a_tool(audit.process)
        audit.process.send_signal(signal.SIGCONT)
        audit.process.stdin.write("\n")
    assert audit["verdict"] == "inconclusive" and audit["lost_events"] and "Events were lost" in audit["summary"]


def test_an_environment_past_the_limit_is_never_a_pass(auditor):
    audit = auditor.tools(SEALED + ["--setenv", "FILLER", "x" * 3000, *IDLE_TOOL],
                          config={"limits": {"environment": "2KiB"}})
    assert audit["verdict"] == "inconclusive" and "environment limit" in audit.mend(3)


def test_rules_that_cannot_see_files_of_credentials_are_never_a_pass(auditor):
    audit = auditor.tools(SEALED + IDLE_TOOL, config={"overrides": {"credential_file_read": {"enabled": False}}})
    assert audit["verdict"] == "inconclusive" and "credential_file_read is off" in audit["summary"]


def test_a_secret_that_is_accepted_for_alerts_is_still_exposed(auditor):
    audit = auditor.tools(IDLE_TOOL, flags=["--agent", "ours"],
                          config={"accept": [{"agent": "ours", "secrets": list(SECRETS)}]})
    assert audit["signatures"] == [] and sorted(audit.exposures()) == sorted(SECRETS)


def test_reports_are_private_to_the_caller_of_sudo(auditor):
    audit = auditor.tools(IDLE_TOOL)
    assert {(path.stat().st_uid, path.stat().st_mode & 0o777) for path in (audit.json_path, audit.page)} == {
        (NOBODY, 0o600)}


def test_standard_output_takes_each_format(auditor, picket):
    agent = auditor.runs(IDLE_TOOL)
    assert json.loads(picket("audit", "--format", "json", "--", *agent, status=1).stdout)["verdict"] == "fail"
    assert picket("audit", "--format", "html", "--", *agent, status=1).stdout.startswith("<!DOCTYPE html>")


@pytest.mark.parametrize("flags, cause", [
    ([], "no scope"),
    (["--for", "0s", "--", "true"], "--for 0"),
    (["--output", "missing/report.json", "--", "true"], "cannot write the report to missing/report.json"),
    (["--baseline", "missing.json", "--", "true"], "missing.json"),
    (["--", "no-such-agent"], "cannot run `no-such-agent`"),
])
def test_wrong_usage_is_refused_with_the_cause(auditor, picket, flags, cause):
    assert cause in picket("audit", *flags, status=2).stderr
