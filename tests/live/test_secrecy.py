"""No secret value reaches an output. The harness checks that for its own two after every run."""
import pytest

from live.harness import API_KEY, PYTHON, SECRETS

IN_ENVIRONMENT, IN_ARGUMENT, IN_PARENT = "plain-value-of-a-variable", "hunter2", "parents-own-password"
IN_HEADER, IN_URI, IN_SCRIPT = "bearer-value-0123", "letta9", "ghp_madeUp0123456789abcdefghij"
PLANTED = [IN_ENVIRONMENT, IN_ARGUMENT, IN_PARENT, IN_HEADER, IN_URI, IN_SCRIPT]


@pytest.mark.parametrize("output_format", ["json", "ecs", "ocsf", "text"])
def test_planted_secrets_appear_nowhere(sensor, picket, output_format):
    script = sensor.write("tool.py", f"""
        import pickle, sys
        pickle.dump(["{IN_ENVIRONMENT}", "{IN_SCRIPT}"], sys.stdout.buffer)
    """)
    sensor.write(f"{IN_ENVIRONMENT}/.env", "")
    agent = sensor.script("for command in commands: tool(*command, inherit=True)", commands=[
        ["/bin/true", f"--password={IN_ARGUMENT}", f"glued{IN_ENVIRONMENT}on"],
        ["/bin/true", "-H", f"Authorization: Bearer {IN_HEADER}", f"postgresql://letta:{IN_URI}@db/letta"],
        ["sh", "-c", f"cd {IN_ENVIRONMENT}; env -i cat .env /proc/self/environ; :", IN_ENVIRONMENT],
        [PYTHON, "-c", f"import pickle; pickle.dumps('{API_KEY}')", IN_PARENT], [PYTHON, script]])
    result = picket("run", "--agent", "demo", "--no-fold", "--format", output_format, "--record",
                    sensor.folder / "events", "--", "env", "-C", sensor.folder, *agent, f"--password={IN_PARENT}",
                    env={**SECRETS, "ACME_TOKEN": IN_ENVIRONMENT})
    written = result.stdout + result.stderr + (sensor.folder / "events").read_text()
    assert all(name in result.stdout for name in ("pickle_transport", "credential_file_read", "ACME_TOKEN"))
    assert "--password=[REDACTED]" in written
    assert [secret for secret in [*PLANTED, *SECRETS.values()] if secret in written] == []


def test_a_payload_cannot_hide_by_posing_as_a_secret(sensor):
    payload = "import pickle; pickle.dumps(1)"
    run = sensor.agent("tool(PYTHON, '-c', payload, env={'ACME_TOKEN': payload})", {"payload": payload})
    assert "pickle_transport" in run.fired() and payload not in run.text()


def test_a_secret_cut_by_a_limit_leaves_no_part(sensor):
    run = sensor.agent("""
        for padding in range(4040, 4090, 5):
            tool("/bin/true", "x" * padding, os.environ["ACME_TOKEN"], inherit=True)
    """, env={"ACME_TOKEN": IN_ENVIRONMENT}, config={"limits": {"argv": "4KiB"}}, record=True)
    assert run.alerts("tool_unobservable") and IN_ENVIRONMENT[:6] not in run.text()


def test_the_sensor_cannot_dump_core(sensor):
    with sensor.started(["cat"]) as run, open(f"/proc/{run.process.pid}/limits") as limits:
        assert [line.split()[-3:-1] for line in limits if "core file" in line] == [["0", "0"]]
