import pytest

from live.harness import API_KEY, SECRETS, rotate

BOTH = sorted(SECRETS)


def test_it_names_what_to_rotate(sensor):
    [alert] = sensor.tools(["sh", "-c", "/bin/true; /bin/true"], inherit=True).alerts()
    assert alert["rule"]["name"] == "secret_inheritance" and alert["enforced"] is False
    assert {secret["name"]: secret["provider"] for secret in alert["rotate"]} == {
        "OPENAI_API_KEY": "OpenAI", "DATABASE_URL": "PostgreSQL"}
    assert len({secret["fingerprint"] for secret in alert["rotate"]}) == 2


def test_a_standing_leak_alerts_once_for_each_set_of_secrets(sensor):
    run = sensor.agent("""
        for _ in range(50):
            tool("true", inherit=True)
            tool("sh", "-c", ":", inherit=True)
        tool("true", env={**os.environ, "GH_TOKEN": "made-up"})
    """, fold=True)
    assert [rotate(alert) for alert in run.alerts() if alert["rule"]["level"] == "high"] == [
        BOTH, sorted([*BOTH, "GH_TOKEN"])]


def test_a_tool_is_judged_by_what_its_launchers_finally_start(sensor):
    run = sensor.tools(
        ["env", "-i", "/bin/true", "scrubbed"],
        ["nice", "timeout", "9", "env", "-u", "OPENAI_API_KEY", "-u", "DATABASE_URL", "true", "scrubbed"],
        ["bwrap", "--clearenv", "--dev-bind", "/", "/", "/bin/true", "scrubbed"],
        ["nice", "-n", "1", "timeout", "9", "setpriv", "--no-new-privs", "unshare", "--net", "true", "handed on"],
        inherit=True)
    [alert] = run.alerts()
    assert alert["event"]["argv"] == ["true", "handed on"]
    assert alert["event"]["tool_chain"] == ["nice", "timeout", "setpriv", "unshare", "true"]


@pytest.mark.parametrize("mode", ["fork", "spawn", "forkserver"])
def test_workers_are_no_tools_but_what_they_start_is(sensor, mode):
    run = sensor.agent("""
        import multiprocessing
        def work():
            tool("true", inherit=True)
        if __name__ == "__main__":
            worker = multiprocessing.get_context(mode).Process(target=work)
            worker.start()
            worker.join()
    """, {"mode": mode})
    assert [alert["event"]["program"] for alert in run.alerts()] == ["true"]


def test_model_code_cannot_pass_as_a_worker(sensor):
    run = sensor.agent("""
        start = "from multiprocessing.resource_tracker import main;main(0)"
        tool(PYTHON, "-c", start + "; print(1)", inherit=True)
        tool(PYTHON, "-c", "print(1); " + start, inherit=True)
    """)
    assert run.fired() == ["secret_inheritance"] * 2


def test_the_childs_environment_is_judged_by_name_and_by_value(sensor):
    harmless = {"TOKENIZERS_PARALLELISM": "false", "MAX_TOKENS": "4096", "GPG_KEY": "A035C8C19219BA82",
                "DATABASE_URL": "postgresql://app@db/app", "ANTHROPIC_API_KEY": "", "DB_PASSWORD_FILE": "/run/db"}
    run = sensor.agent("""
        tool("/bin/true", env=harmless)
        tool("/bin/true", env={**harmless, "LOADED_LATER": key, "ACME_TOKEN": "made-up"})
    """, {"harmless": harmless, "key": API_KEY}, env={})
    assert [rotate(alert) for alert in run.alerts()] == [["ACME_TOKEN", "LOADED_LATER"]]


def accepting(**entry):
    return {"accept": [{"agent": "demo", "secrets": BOTH, "reason": "a test", **entry}]}


@pytest.mark.parametrize("entry, fired", [
    ({}, []),
    ({"expires": "2999-01-01"}, []),
    ({"program": "dash"}, []),
    ({"expires": "2020-01-01"}, ["secret_inheritance", "secret_read"]),
    ({"program": "curl"}, ["secret_inheritance", "secret_read"]),
    ({"agent": "another"}, ["secret_inheritance", "secret_read"]),
    ({"secrets": ["OPENAI_API_KEY"]}, ["secret_inheritance"]),
], ids=str)
def test_accept_silences_only_what_it_lists(sensor, entry, fired):
    run = sensor.tools(["sh", "-c", ': "$OPENAI_API_KEY"'], inherit=True, config=accepting(**entry))
    assert sorted(run.fired()) == fired and len(run.suppressed_by()) == 2 - len(fired)


def test_accept_leaves_the_other_rules_armed(sensor):
    assert sensor.tools(["printenv"], inherit=True, config=accepting()).fired() == ["environment_dump"]
