"""Each kernel and each hook path must give the alerts of one table."""
import pytest

from guest.sensor import CLAUDE, WITH_KEY, Sensor, event_of, rules_of

AS_APP = "setpriv --reuid 1000 --regid 1000 --clear-groups"
VERIFIER_LIMIT = 1_000_000
# The guest has no network card. This address is on its loopback device, where `nc` listens.
OUTSIDE = "192.0.2.1"

SCENARIOS = {
    "a clean tool": (f"{CLAUDE} 'cat /etc/passwd'", []),
    "a secret outside any agent": (f"{WITH_KEY} sh -c env", []),
    "an inherited key": (f"{WITH_KEY} {CLAUDE} true", ["secret_inheritance"]),
    "a key that is used": (f"{WITH_KEY} {CLAUDE} ': $OPENAI_API_KEY'", ["secret_inheritance", "secret_read"]),
    "a dumped environment": (f"{WITH_KEY} {CLAUDE} env", ["environment_dump", "secret_inheritance"]),
    "a pickled result": (f"{WITH_KEY} /opt/agents/bin/letta", ["pickle_transport", "secret_inheritance"]),
    "the agent's environ": (f"{CLAUDE} 'cat /proc/$AGENT_PID/environ'", ["environ_read"]),
    "a refused environ": (f"{AS_APP} {CLAUDE} '! cat /proc/1/environ'", ["environ_read"]),
    "credentials through a link": (f"{CLAUDE} 'cat /tmp/notes'", ["credential_file_read"]),
    "credentials by handle": (f"{CLAUDE} 'odd-open handle /root/.aws/credentials'", ["credential_file_read"]),
    "refused credentials": (f"{AS_APP} {CLAUDE} '! cat /root/.aws/credentials'", ["credential_file_read"]),
    "a database over IPv4": (f"env DATABASE_URL=postgres://app:made-up-password@127.0.0.1:5432/app "
                             f"{CLAUDE} 'nc 127.0.0.1 5432'", ["secret_endpoint_connect", "secret_inheritance"]),
    "a database over IPv6": (f"env DATABASE_URL=postgres://app:made-up-password@[::1]:5432/app "
                             f"{CLAUDE} 'nc ::1 5432'", ["secret_endpoint_connect", "secret_inheritance"]),
    "a read, then a connection": (f"{CLAUDE} 'cat /root/.aws/credentials; nc {OUTSIDE} 5432'",
                                  ["credential_file_read", "secret_read_then_connect"]),
}


@pytest.fixture(scope="module", params=["tracepoint", "fexit"])
def hooks(request):
    return request.param


@pytest.fixture(scope="module")
def sensor(guest, hooks):
    guest.write("/root/.aws/credentials", "made up", mode="600")
    guest.run(f"ln -sf /root/.aws/credentials /tmp/notes; ip address add {OUTSIDE}/32 dev lo")
    listener = guest.spawn("nc -ll -p 5432 -e true")
    with Sensor(guest, f"--host --hooks {hooks}") as sensor:
        yield sensor
    guest.run(f"kill {listener}; ip address del {OUTSIDE}/32 dev lo")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_gives_its_alerts(sensor, scenario):
    script, expected = SCENARIOS[scenario]
    assert rules_of(sensor.alerts_of(script)) == expected


@pytest.mark.parametrize("way", ["io_uring", "io_uring_worker"])
def test_only_fexit_sees_an_open_through_io_uring(sensor, hooks, way):
    alerts = sensor.alerts_of(f"{CLAUDE} 'odd-open {way} /proc/$AGENT_PID/environ'")
    if hooks == "tracepoint":
        assert alerts == []
    else:
        event = event_of(alerts, "environ_read")
        assert (event["exe"], event["agent_role"], event["target_agent"]) == ("/usr/bin/odd-open", "tool", "claude")


def test_no_program_takes_half_of_the_verifiers_budget(guest, sensor, hooks, capsys):
    status = sensor.status()
    counts = {hook["name"]: hook["verified_instructions"] for hook in status["hooks"] if hook["attached"]}
    with capsys.disabled():
        print(f"\nVerified instructions on {guest.output('uname -r')}, {hooks}: {counts}")
    assert status["hook_path"] == hooks
    assert len(counts) == len(status["hooks"]) >= 5
    # Linux 5.10 doesn't count them.
    assert all((count > 0 or guest.best_hooks != "fexit") and count < VERIFIER_LIMIT / 2 for count in counts.values())
