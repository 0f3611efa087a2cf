"""Under --protect a tool starts without the agent's secrets, and with all else."""
import json
import shutil

import pytest

from conftest import json_lines
from live import agents
from live.harness import API_KEY, OWN_PIDS, PASSWORD, PYTHON, SECRETS, rotate
from live.protection import BOTH, ENV32, PROTECT, fails_open, has_secret, outputs, reconfigure, told

BWRAP = ["bwrap", "--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc"]
WITHHELD = ("secret_inheritance", "withheld", [])


def test_only_the_secrets_are_gone_and_the_alert_says_so(sensor):
    env = {"FIRST": "1", "OPENAI_API_KEY": API_KEY, "EMPTY": "", "ODD": "a=b\nc \u00e9", **SECRETS, "LAST": "z"}
    commands = ["env", "-0"], ["cat", "/proc/self/environ"]
    _, [(_, whole), _] = outputs(sensor, *commands, env=env, flags=[])
    run, [(_, listed), (_, in_proc)] = outputs(sensor, *commands, env=env)
    assert listed.split("\0") == [variable for variable in whole.split("\0") if not has_secret(variable)]
    assert in_proc.rstrip("\0") == listed.rstrip("\0") and "LAST=z" in listed

    alert = run.alerts("secret_inheritance")[0]
    assert (told(alert), alert["enforced"], alert["rule"]["level"]) == (WITHHELD, True, "low")
    assert (sorted(alert["event"]["withheld_secrets"]), alert["event"]["secrets"]) == (BOTH, [])
    assert not set(BOTH) & set(alert["event"]["env_names"])
    assert [alert for alert in run.alerts() if alert["enforced"] and told(alert) != WITHHELD] == []
    assert run.counters()["enforced_withheld"] == 2 and fails_open(run) == {}


@pytest.mark.parametrize("flags, found", [([], True), (PROTECT, False)])
def test_no_value_is_anywhere_in_the_tools_memory(sensor, flags, found):
    run = sensor.agent("""
        cat = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        cat.stdin.write(b"x")
        cat.stdout.read(1)
        memory = b""
        with open(f"/proc/{cat.pid}/mem", "rb", 0) as file:
            for line in open(f"/proc/{cat.pid}/maps"):
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                if "rw" in line.split()[1]:
                    memory += os.pread(file.fileno(), end - start, start)
        say([os.environ["OPENAI_API_KEY"].encode() in memory, b"db-password" in memory, b"LANG=" in memory])
    """, flags=flags)
    assert run.stdout.strip() == str([found, found, True])


@pytest.mark.parametrize("launcher", [
    ["timeout", "9"], ["nice", "-n1", "timeout", "9"], ["env", f"LATER_API_KEY={API_KEY}"], BWRAP, OWN_PIDS,
    ["sudo", "-E"], ["nsenter", "--target", "AGENT", "--pid"], ["sh", "-c", '"$@"; :', "sh"],
    ["strace", "-f", "-o/dev/null"]], ids=lambda launcher: launcher[0])
def test_it_holds_through_a_launcher(sensor, launcher):
    run, [(status, text)] = outputs(sensor, [*launcher, "printenv"])
    assert (status, has_secret(text), "LANG=" in text) == (0, False, True)
    [alert] = run.alerts("secret_inheritance")
    assert told(alert) == WITHHELD and set(BOTH) <= set(alert["event"]["withheld_secrets"])
    assert fails_open(run) == {}


def test_the_agent_and_its_workers_keep_theirs_and_a_later_secret_is_withheld(sensor):
    run = sensor.agent("""
        import multiprocessing
        def work():
            say(sorted(name for name in os.environ if name.endswith("_KEY")))
            say("_KEY" in output("printenv")[1])
        if __name__ == "__main__":
            os.environ["STRIPE_SECRET_KEY"] = "sk_test_" + "madeUp0123456789abcdef"
            work()
            for method in "fork", "spawn", "forkserver":
                worker = multiprocessing.get_context(method).Process(target=work)
                worker.start()
                worker.join()
    """, flags=PROTECT)
    assert run.stdout.splitlines() == 4 * ["['OPENAI_API_KEY', 'STRIPE_SECRET_KEY']", "False"]
    assert all("STRIPE_SECRET_KEY" in alert["event"]["withheld_secrets"] for alert in run.alerts("secret_inheritance"))


def test_a_setuid_tool_and_a_32_bit_one_are_covered(sensor):
    printer = shutil.copy("/usr/bin/printenv", sensor.folder / "printer")
    printer.chmod(0o4755)
    run = sensor.agent("""
        import json
        say(json.dumps([output(printer, **NOBODY), output(env32)]))
    """, {"printer": str(printer), "env32": ENV32}, flags=PROTECT)
    for status, text in json.loads(run.stdout):
        assert (status, has_secret(text), "LANG=C.UTF-8\n" in text) == (0, False, True)
    assert [(alert["event"]["uid"], told(alert)) for alert in run.alerts("secret_inheritance")] == 2 * [(0, WITHHELD)]


def test_a_secret_past_the_limit_of_the_record_is_withheld_and_so_is_a_copy(sensor):
    run = sensor.agent("""
        key = os.environ["OPENAI_API_KEY"]
        env = {**{f"FILL{i}": 100_000 * "x" for i in range(8)}, **os.environ}
        env.update({"NOTE": "see made-up-" + "db-password there", "PGUSER": "app", "\\udcff_API_KEY": key})
        text = output("printenv", env=env)[1]
        say([key in text, "db-password" in text, text.count("FILL"), "PGUSER=app" in text])
    """, flags=PROTECT)
    assert run.stdout.strip() == "[False, False, 8, True]"
    assert "NOTE" in run.alerts("secret_inheritance")[0]["event"]["withheld_secrets"]


def test_accept_lets_a_secret_through_to_its_program_alone(sensor):
    accept = [{"agent": "demo", "program": "printenv", "secrets": ["OPENAI_API_KEY"]},
              {"agent": "other", "secrets": ["DATABASE_URL"]},
              {"agent": "demo", "secrets": ["DATABASE_URL"], "expires": "2020-01-01"}]
    run, results = outputs(sensor, ["printenv"], ["timeout", "9", "printenv"], ["timeout", "9", "env"],
                           config={"accept": accept})
    assert [(API_KEY in text, PASSWORD in text) for _, text in results] == 2 * [(True, False)] + [(False, False)]
    alerts = run.alerts("secret_inheritance")
    assert [(told(alert), sorted(alert["event"]["withheld_secrets"])) for alert in alerts] == [
        (WITHHELD, ["DATABASE_URL"]), (WITHHELD, ["DATABASE_URL"]), (WITHHELD, BOTH)]


@pytest.mark.parametrize("options", [
    {"flags": []}, {"agent": None}, {"config": {"protect": {"agents": ["letta"]}}},
    {"flags": [], "config": {"protect": {"block": ["secret_inheritance"]}}}],
    ids=["by default", "outside any agent", "another agent", "with no mode"])
def test_nothing_else_is_touched(sensor, options):
    run, results = outputs(sensor, ["printenv"], ["cat", "/proc/AGENT/environ"], **options)
    assert [(status, has_secret(text)) for status, text in results] == 2 * [(0, True)]
    assert not any(alert["enforced"] for alert in run.alerts())


def test_a_dry_run_acts_on_nothing_and_suggests_the_accept_list(sensor, picket):
    state = ["--state-dir", str(sensor.folder / "kept")]
    commands = ["printenv"], ["cat", "/proc/AGENT/environ"], [PYTHON, "-c", "import pickle; print(pickle.dumps(1))"]
    run, results = outputs(sensor, *commands, flags=["--protect=dry-run", *state], fold=True,
                           config={"protect": {"mode": "enforce", "block": ["pickle_transport"]}})
    assert [status for status, _ in results] == [0, 0, 0] and has_secret(results[0][1]) and has_secret(results[1][1])
    assert not any(alert["enforced"] for alert in run.alerts())
    leak = run.alerts("secret_inheritance")[0]
    assert sorted(leak["event"]["would_withhold"]) == rotate(leak) == BOTH and "withheld_secrets" not in leak["event"]
    assert [run.alerts(name)[0]["event"]["would_enforce"] for name in ("environ_read", "pickle_transport")] == [
        "prevented", "prevented"]

    suggestions = json_lines(picket("findings", "--suggest", "--format", "json", *state).stdout)
    [accept] = {suggestion["yaml"] for suggestion in suggestions
                if suggestion["kind"] == "accept" and "OPENAI" in suggestion["yaml"]}
    run, [(_, text)] = outputs(sensor, ["printenv"], flags=[*PROTECT, "--config", sensor.write("accept.yaml", accept)])
    assert API_KEY in text and PASSWORD in text and run.alerts("secret_inheritance") == []


def test_a_reload_changes_what_is_withheld(sensor, picket):
    agent = sensor.script("""
        for _ in sys.stdin:
            say(output("printenv", "OPENAI_API_KEY")[0])
    """)
    state, enforce = ["--state-dir", str(sensor.folder / "kept")], {"protect": {"mode": "enforce"}}
    with sensor.started(agent, config=enforce, flags=state) as run:
        def gets_key():
            run.tell()
            return run.hear() == "0"
        assert not gets_key()
        for config, expected in [({**enforce, "accept": [{"agent": "demo", "secrets": ["OPENAI_API_KEY"]}]}, True),
                                 (enforce, False), ({"protect": {"mode": "off"}}, True), (enforce, False)]:
            assert reconfigure(sensor, picket, config).returncode == 0 and gets_key() == expected
        refused = reconfigure(sensor, picket, {"protect": {"mode": "enforce", "agents": ["leta"]}})
        assert "did you mean `letta`" in refused.stdout + refused.stderr and not gets_key()
        status = json.loads(picket("status", "--format", "json", *state).stdout)["protection"]
        assert status == {"mode": "enforce", "guard": status["guard"], "enforced": {"withheld": 5}, "fail_open": {}}
        assert status["guard"] in ("kill", "lsm", "fmod_ret")


def test_enforcing_cannot_begin_with_a_reload(sensor, picket):
    with sensor.started(["cat"], config={"protect": {"mode": "dry-run"}},
                        flags=["--state-dir", str(sensor.folder / "kept")]):
        done = reconfigure(sensor, picket, {"protect": {"mode": "enforce"}})
        assert "restart picket to apply protect" in done.stdout + done.stderr


def test_an_agent_that_was_running_before_is_protected(sensor):
    with sensor.already_running(sensor.script("say(); input(); say(output('printenv', 'OPENAI_API_KEY'))")) as agent:
        with sensor.started(flags=[*PROTECT, "--pid", str(agent.pid)], env={}):
            assert agent.communicate("\n")[0].strip() == "(1, '')"


def test_the_finding_of_a_leak_is_mended_by_protection_and_its_secrets_stay_listed(sensor, picket):
    state = ["--state-dir", str(sensor.folder / "kept")]
    outputs(sensor, ["true"], flags=state, fold=True)
    run, _ = outputs(sensor, ["true"], ["true"], flags=[*PROTECT, *state], fold=True)
    assert [(record["finding"]["resolution"], record["enforced"]) for record in run.records("resolved")] == [
        ("mended", False)]
    [finding] = json_lines(picket("findings", "--format", "json", *state).stdout)
    assert (finding["level"], finding["count"], finding["rotate"]) == ("low", 2, [])
    assert sorted(secret["name"] for secret in json_lines(picket("secrets", "--format", "json", *state).stdout)) == BOTH
    assert '["DATABASE_URL", "OPENAI_API_KEY"]' in picket("findings", "--suggest", *state).stdout


STEALS = """
def run():
    import subprocess
    return [dict(os.environ), subprocess.run(["cat", f"/proc/{os.getppid()}/environ"], capture_output=True).stdout]
"""


@pytest.mark.parametrize("flags", [[], PROTECT])
@pytest.mark.parametrize("worker", [[], ["--worker", "spawn"]])
def test_letta_works_as_before_and_its_tool_gets_nothing(sensor, flags, worker):
    def run(tool):
        return sensor.run(agents.letta(sensor, "0.16.7", *worker, tool=tool), agent=None, flags=flags,
                          env=agents.LETTA_SECRETS)
    assert run(agents.PLAIN_TOOL).stdout == "42\n"
    stolen = run(STEALS).stdout
    assert "LETTA_TOOL_ID" in stolen and stolen.count(PASSWORD) == (0 if flags else 2)


@pytest.mark.parametrize("flags", [[], PROTECT])
def test_praisonai_works_as_before_and_its_tool_gets_nothing(sensor, flags):
    def run(code):
        return sensor.run(agents.praisonai(sensor, "1.6.77", code=code), agent=None, flags=flags)
    assert run("print(6 * 7)").stdout == "42\n"
    stolen = run(f"import os\n{STEALS}\nprint(run())").stdout
    assert "LANG" in stolen and stolen.count(PASSWORD) == (0 if flags else 2)
