"""Agents are recognised with no --agent."""
import shutil

import pytest

from live.agents import LETTA_SECRETS, PLAIN_TOOL, SITE, letta, praisonai
from live.harness import PYTHON, rotate

LONG_TOOL = PLAIN_TOOL + "".join(f"def helper{i}(text):\n    return len(text.split('{i}'))\n" for i in range(10_000))
BOTH = ["pickle_transport", "secret_inheritance"]


@pytest.mark.parametrize("version, fired", [("0.16.7", BOTH), ("0.16.8", ["secret_inheritance"])])
@pytest.mark.parametrize("flags, tool", [
    ([], PLAIN_TOOL), (["--worker", "fork"], PLAIN_TOOL), (["--worker", "spawn"], PLAIN_TOOL),
    (["--worker", "forkserver"], PLAIN_TOOL), ([], LONG_TOOL),
], ids=["direct", "fork", "spawn", "forkserver", "500 KB"])
def test_letta(sensor, version, fired, flags, tool):
    assert len(LONG_TOOL) > 500_000
    run = sensor.run(letta(sensor, version, *flags, tool=tool), agent=None, env=LETTA_SECRETS)
    assert run.stdout == "42\n" and sorted(run.fired()) == fired
    [alert] = run.alerts("secret_inheritance")
    assert (alert["event"]["agent"], alert["event"]["agent_version"]) == ("letta", version)
    assert "CVE-2026-77938" in alert["event"]["agent_advisories"] and rotate(alert) == sorted(LETTA_SECRETS)
    for alert in run.alerts("pickle_transport"):
        [excerpt] = [match["text"] for match in alert["matches"] if match["field"] == "script"]
        assert "pickle.dumps(" in excerpt and len(alert["event"]["script_sha256"]) == 64
        assert "script" not in alert["event"]


@pytest.mark.parametrize("version, fired", [("1.6.77", ["secret_inheritance"]), ("1.6.78", [])])
@pytest.mark.parametrize("app, code", [
    ("praisonaiagents.execute(code)", "print(42)"),
    ("multiprocessing.get_context('spawn').Process(target=praisonaiagents.execute, args=(code,)).start()", "print(42)"),
    ("praisonaiagents.execute(code)", LONG_TOOL + "print(42)"),
], ids=["direct", "worker", "500 KB"])
def test_praisonai(sensor, version, fired, app, code):
    run = sensor.run(praisonai(sensor, version, app, code), agent=None)
    assert run.stdout == "42\n" and run.fired() == fired and run.health("stop")[0]["health"]["agents"] == ["praisonai"]
    for alert in run.alerts():
        assert alert["event"]["agent_advisories"] == ["CVE-2026-61447"]


def test_a_tool_that_asks_for_lettas_own_key_is_a_secret_read(sensor):
    command = letta(sensor, "0.16.8", tool="def run():\n    return len(os.getenv('LETTA_API_KEY'))\n")
    [alert] = sensor.run(command, agent=None, env=LETTA_SECRETS).alerts("secret_read")
    assert rotate(alert) == ["LETTA_API_KEY"]


def test_a_pickle_payload_shows_as_a_shell_under_the_server(sensor):
    tool = """
class Payload:
    def __reduce__(self):
        return os.system, ("true harmless",)
def run():
    global agent_state
    agent_state = Payload()
    os.system("true the tools own")
"""
    run = sensor.run(letta(sensor, "0.16.7", tool=tool), agent=None, env=LETTA_SECRETS)
    assert [alert["event"]["argv"][-1] for alert in run.alerts("agent_server_shell")] == ["true harmless"]


START_TOOL = "import subprocess; subprocess.run(['/bin/sh', '-c', ':'])\n"
NODE_START_TOOL = "require('child_process').execFileSync('/bin/bash', ['-c', ':']);\n"


def agents_of(run):
    return [alert["event"]["agent"] for alert in run.alerts("secret_inheritance")]


def test_every_runtime_is_known(sensor):
    commands = {}
    for name, package in [("autogen", "autogen_ext"), ("langchain", "langchain_community"), ("crewai", "crewai"),
                          ("langchain ", "langchain_experimental"), ("smolagents", "smolagents"),
                          ("mcp_client", "mcp.client.stdio")]:
        sensor.write(f"{SITE}/{package.replace('.', '/')}/__init__.py", "")
        commands[name] = f"{PYTHON} " + sensor.write(f"use_{package}.py", f"import {package}\n{START_TOOL}")
    for name, module in ("openhands", "openhands.agent_server"), ("jupyter", "ipykernel_launcher"):
        sensor.write(f"{SITE}/{module.replace('.', '/')}.py", START_TOOL)
        commands[name] = f"{PYTHON} -m {module}"
    commands["open_interpreter"] = sensor.write("bin/interpreter", f"#!{PYTHON}\n{START_TOOL}", 0o755)
    for name in "claude", "codex", "gemini", "openclaw":
        commands[name] = sensor.write(f"npm/bin/{name}", f"#!/usr/bin/env node\n{NODE_START_TOOL}", 0o755)
        commands[f"{name} "] = f"{shutil.copy('/bin/dash', sensor.folder / name)} -c '/bin/true; :'"
    sensor.env["PYTHONPATH"] = str(sensor.folder / SITE)
    run = sensor.run(["sh", "-c", "; ".join(commands.values()) + "; :"], agent=None)
    assert agents_of(run) == [name.strip() for name in commands]


def test_users_add_profiles_and_secrets(sensor):
    config = {"agents": [{"name": "ours", "scripts": ["serve.py"]}],
              "secrets": [{"provider": "Acme", "names": ["ACME_HANDLE"]}]}
    run = sensor.run([PYTHON, sensor.write("serve.py", START_TOOL)], agent=None, config=config,
                     env={"ACME_HANDLE": "made-up"})
    assert agents_of(run) == ["ours"] and run.alerts()[0]["rotate"][0]["provider"] == "Acme"


def test_programs_that_only_open_an_agents_package_are_no_agents(sensor):
    praisonai(sensor, "1.6.77")
    folder = f"{SITE}/praisonaiagents"
    run = sensor.run(["sh", "-c", f"grep -r execute {folder}; {PYTHON} -m compileall -fq {folder}; "
                      f"bandit -q {folder}/__init__.py; cp -r {folder} copy; :"], agent=None)
    assert run.health("stop")[0]["health"].get("agents", []) == []


def test_a_tool_cannot_pass_as_a_new_agent(sensor):
    app = praisonai(sensor, "1.6.77")
    run = sensor.tools(letta(sensor, "0.16.8"), app, inherit=True, record=True)
    assert {(event["agent"], event["agent_role"]) for event in run.events()[1:]} == {("demo", "tool")}
    assert len(run.events()) == 5


@pytest.mark.parametrize("name, fired", [("letta", BOTH), ("praisonai", ["secret_inheritance"])])
def test_an_agent_that_was_already_running_is_found(sensor, name, fired):
    command = letta(sensor, "0.16.7", "--wait") if name == "letta" else praisonai(
        sensor, "1.6.77", "print('up', flush=True); input(); praisonaiagents.execute(code)")
    with sensor.already_running(command) as process:
        with sensor.started(flags=["--pid", str(process.pid)], agent=None, env={}) as run:
            process.communicate("\n")
    assert sorted(run.fired()) == fired and agents_of(run) == [name]
