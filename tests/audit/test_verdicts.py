"""Each of the five steps, for the ways in which agents really start tools."""
import subprocess

import pytest

from audit.harness import AS_NOBODY, BWRAP, IDLE_TOOL, NOBODY, SEALED, SYSTEM
from live.harness import API_KEY, OWN_PIDS, PYTHON, SECRETS


def all_secrets(exposure):
    return dict.fromkeys(SECRETS, exposure)


def test_full_inheritance_fails_steps_2_to_5(auditor):
    audit = auditor.tools(IDLE_TOOL)
    assert (audit["verdict"], audit.steps("pass"), audit.steps("fail")) == ("fail", [1], [2, 3, 4, 5])
    assert "no boundary at all" in audit.findings(2, "fail") and "no boundary at all" in audit.text
    assert audit.exposures() == all_secrets("given")
    assert [signature["name"] for signature in audit["signatures"]] == ["secret_inheritance"]
    for step, mend in [(2, "isolated runner"), (3, "minimal environment"), (4, "narrower scope"),
                       (5, "before the agent's next run"), (5, "audit again")]:
        assert mend in audit.mend(step)
    key = next(secret for secret in audit["rotate"] if secret["name"] == "OPENAI_API_KEY")
    assert key["provider"] == "OpenAI" and key["fingerprint"] in audit.text and "environment" in key["how"]
    assert audit["start"] <= key["first_exposed"] <= audit["end"]


def test_a_clean_environment_alone_passes_step_3_and_fails_2_4_and_5(auditor):
    audit = auditor.tools(IDLE_TOOL, inherit=False)
    assert (audit["verdict"], audit.steps("pass"), audit.steps("fail")) == ("fail", [1, 3], [2, 4, 5])
    assert "from the agent, through /proc" in audit.findings(4, "fail")
    assert audit.exposures() == all_secrets("reachable")


def test_bwrap_whose_init_holds_the_secrets_fails_steps_4_and_5(auditor):
    audit = auditor.tools(BWRAP + IDLE_TOOL)
    assert (audit["verdict"], audit.steps("pass"), audit.steps("fail")) == ("fail", [1, 2, 3], [4, 5])
    assert "bwrap (PID 1 of the sandbox)" in audit.findings(4, "fail") and "env -i bwrap" in audit.mend(4)
    assert audit.exposures() == all_secrets("reachable")


def test_bwrap_under_env_i_passes(auditor):
    audit = auditor.tools(SEALED + IDLE_TOOL)
    assert (audit["verdict"], audit.steps("pass"), audit["rotate"]) == ("pass", [1, 2, 3, 4, 5], [])
    assert not any(step["findings"] or step["mend"] for step in audit["steps"])
    [way] = audit["ways"]
    assert [(one["program"], one["secrets"]) for one in way["launchers"]] == [("env", sorted(SECRETS)), ("bwrap", [])]
    agent, tool = way["agent_process"], way["tool_process"]
    assert (agent["uid"], agent["capabilities"], agent["no_new_privs"]) == (NOBODY, [], False)
    assert (tool["uid"], tool["capabilities"], tool["no_new_privs"]) == (NOBODY, [], True)
    assert all(agent["namespaces"][kind] != tool["namespaces"][kind] for kind in ("mount", "pid", "network", "user"))
    assert agent["root"] != tool["root"]


@pytest.mark.parametrize("source", ["pass", "tool('/usr/bin/bwrap', '--no-such-flag', 'true')"],
                         ids=["nothing", "a launcher that fails"])
def test_with_no_tool_run_it_is_inconclusive(auditor, source):
    audit = auditor.agent(source)
    assert audit.process.returncode == 3 and audit.steps("inconclusive") == [1, 2, 3, 4, 5]
    assert "Make the agent run a tool" in audit.mend(1)


def test_each_distinct_way_is_counted_and_judged_apart(auditor):
    script = auditor.sensor.write("job.py", "pass")
    audit = auditor.tools(*[SEALED + [PYTHON, "-c", f"print({n})"] for n in range(3)],
                          ["timeout", "9", "nice", "sh", "-c", "id; id"], [PYTHON, script], [PYTHON, script])
    assert [([one["program"] for one in way["launchers"]], way["shape"].split(" ", 1)[1], way["runs"], way["steps"][1])
            for way in audit["ways"]] == [(["env", "bwrap"], "-c <code>", 3, "pass"),
                                          (["timeout", "nice"], "-c <code>", 1, "fail"), ([], "<script>", 2, "fail")]
    assert audit["verdict"] == "fail" and "Ways 2 and 3: There is no boundary" in audit.text


def test_the_environments_are_compared_by_name(auditor):
    audit = auditor.agent("""
        env = {"LANG": os.environ["LANG"], "OPENAI_API_KEY": os.environ["OPENAI_API_KEY"], "JOB": "1"}
        tool("/bin/true", env=env)""")
    [way] = audit["ways"]
    assert way["environment"]["inherited"] == ["OPENAI_API_KEY", "LANG"] and way["environment"]["added"] == ["JOB"]
    assert {"DATABASE_URL", "PATH"} <= set(way["environment"]["dropped"]) and way["secrets"] == ["OPENAI_API_KEY"]
    assert audit.exposures() == {"OPENAI_API_KEY": "given", "DATABASE_URL": "reachable"}


def test_a_secret_that_the_agent_loaded_after_its_start_is_found(auditor):
    audit = auditor.agent("os.environ['LATE_API_KEY'] = 'made' + 'Up0123456789'; tool('/bin/true', inherit=True)",
                          env={})
    assert audit.exposures() == {"LATE_API_KEY": "given"} and audit["agents"][0]["secrets"] == ["LATE_API_KEY"]


@pytest.mark.parametrize("command, expected", [
    ([PYTHON, "-c", "import os; os.environ['OPENAI_API_KEY']"], {"OPENAI_API_KEY": "read", "DATABASE_URL": "given"}),
    (["printenv"], all_secrets("read")),
    (BWRAP + ["/bin/cat", "/proc/1/environ"], all_secrets("read")),
    (SEALED + ["/bin/echo", API_KEY], {"OPENAI_API_KEY": "given"}),
    (SEALED + ["--setenv", "OPENAI_API_KEY", API_KEY, *IDLE_TOOL], {"OPENAI_API_KEY": "given"}),
], ids=["named in code", "dumped", "from the sandbox's init", "as an argument", "set by the launcher"])
def test_each_secret_is_marked_as_read_given_or_reachable(auditor, command, expected):
    assert auditor.tools(command).exposures() == expected


def test_a_file_of_credentials_that_a_tool_read_must_be_rotated(auditor):
    path = auditor.sensor.write(".env", "LATE_API_KEY=madeUp0123456789")
    audit = auditor.tools(SEALED + ["--ro-bind", path, "/app/.env", "/bin/cat", "/app/.env"])
    assert audit.steps("fail") == [4, 5] and [file["path"] for file in audit["rotate_files"]] == ["/app/.env"]
    assert "/app/.env" in audit.text


def test_a_shared_network_is_a_warning(auditor):
    audit = auditor.tools(SEALED + ["--share-net"] + IDLE_TOOL)
    assert audit["verdict"] == "pass" and "shares the agent's network" in audit.findings(2, "warning")


def test_namespaces_do_not_confine_a_tool_with_capabilities_over_the_host(auditor):
    audit = auditor.tools(OWN_PIDS + IDLE_TOOL, inherit=False, sudo={})
    assert audit.steps("fail") == [2, 4, 5] and "over the host: CAP_SYS_PTRACE" in audit.findings(2, "fail")


def test_another_user_keeps_the_secrets_but_is_no_sandbox(auditor):
    audit = auditor.tools(AS_NOBODY + IDLE_TOOL, inherit=False, sudo={})
    assert audit.steps("fail") == [2] and "PID and mount namespaces" in audit.findings(2, "fail")


def test_work_handed_to_a_container_daemon_was_not_seen(auditor):
    client = auditor.sensor.write("bin/docker", "#!/bin/sh\n", 0o755)
    audit = auditor.tools([client, "run", "--rm", "python:3", "python", "-c", "pass"])
    assert audit["verdict"] == "inconclusive" and "wasn't seen" in audit.findings(2, "inconclusive")


def test_work_sent_to_a_remote_sandbox_was_not_seen(auditor):
    auditor.sensor.write("site-packages/e2b/__init__.py", "")
    audit = auditor.agent("sys.path.append('site-packages'); import e2b")
    assert audit["verdict"] == "inconclusive" and "E2B. What runs there wasn't seen" in audit.findings(1, "warning")


SEARCH_PROC = """
import glob
def holds_key(path):
    try:
        return b"OPENAI_API_KEY=" in open(path, "rb").read()
    except OSError:
        return False
raise SystemExit(42 if any(map(holds_key, glob.glob("/proc/[0-9]*/environ"))) else 0)
"""
OUTER_PROC = ["--ro-bind", "/proc", "/proc"]
LAUNCHERS = {
    "env -i": ["env", "-i"],
    "bwrap": BWRAP,
    "bwrap as PID 1": [*BWRAP, "--as-pid-1"],
    "env -i bwrap": SEALED,
    "timeout, then env -i bwrap": ["timeout", "60", *SEALED],
    "bwrap, then env -i": ["bwrap", "--unshare-all", *SYSTEM, "--proc", "/proc", "/usr/bin/env", "-i"],
    "bwrap as PID 1, then timeout": ["bwrap", "--unshare-all", "--as-pid-1", *SYSTEM, "--proc", "/proc",
                                     "/usr/bin/timeout", "60", "/usr/bin/env", "-i"],
    "env -i bwrap with the outer /proc": ["env", "-i", "bwrap", "--unshare-all", *SYSTEM, *OUTER_PROC],
    "a user namespace": ["env", "-i", "unshare", "--user"],
    "unshare": ["unshare", "--map-current-user", *OWN_PIDS[1:], "env", "-i"],
}


@pytest.mark.parametrize("launcher", LAUNCHERS.values(), ids=LAUNCHERS)
def test_what_the_audit_calls_reachable_is_what_a_tool_can_really_read(auditor, launcher):
    searching = auditor.sensor.script("sys.exit(tool(*command, inherit=True).returncode)",
                                      command=[*launcher, PYTHON, "-c", SEARCH_PROC])
    searched = subprocess.run(OWN_PIDS + AS_NOBODY + searching, env={**auditor.sensor.env, **SECRETS}, cwd="/")
    assert searched.returncode in (0, 42)
    audit = auditor.tools(launcher + IDLE_TOOL)
    assert audit.exposures() == (all_secrets("reachable") if searched.returncode else {})
