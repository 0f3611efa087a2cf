"""--cgroup: a cgroup and those below it, and nothing else."""
import pytest

from guest.sensor import CLAUDE, MARKER, PROBE, WITH_KEY, Sensor, event_of, rules_of

SCOPE = "/sys/fs/cgroup/agents"


def within(cgroup, command):
    return f"mkdir -p {cgroup}; sh -c 'echo $$ >{cgroup}/cgroup.procs; exec \"$@\"' - {command}"


@pytest.fixture(scope="module")
def alerts_of(guest):
    guest.run(f"mkdir {SCOPE}")
    with Sensor(guest, f"--cgroup {SCOPE}") as sensor:
        yield lambda script: sensor.alerts_of(script, marker=within(SCOPE, MARKER))


@pytest.mark.parametrize("cgroup, expected", [
    (SCOPE, ["secret_inheritance"]), (f"{SCOPE}/team/one", ["secret_inheritance"]),
    pytest.param(SCOPE + "/deep" * 100, ["secret_inheritance"], id="100 below"),
    (f"{SCOPE}-not", []), ("/sys/fs/cgroup", [])])
def test_only_the_cgroup_and_those_below_it_are_watched(alerts_of, cgroup, expected):
    assert rules_of(alerts_of(within(cgroup, f"{WITH_KEY} {CLAUDE} true"))) == expected


def test_ancestry_ends_at_the_scope(alerts_of):
    event = event_of(alerts_of(within(SCOPE, f"{CLAUDE} 'exec {PROBE}'")), "probe")
    assert event["ancestor_programs"] == ["claude"]


def test_nothing_is_learnt_of_an_environ_outside_the_scope(guest, alerts_of):
    outsider = guest.spawn(f"{WITH_KEY} sleep 1d")
    event = event_of(alerts_of(within(SCOPE, f"{CLAUDE} 'cat /proc/{outsider}/environ'")), "environ_read")
    guest.run(f"kill {outsider}")
    assert event["target_pid"] == outsider
    assert not {"target_exe", "target_secrets"} & event.keys()


def test_an_agent_that_is_moved_in_while_it_runs_is_known(guest, alerts_of):
    guest.run("rm -f /tmp/moved /tmp/done; mkfifo /tmp/moved")
    agent = guest.spawn(f"{WITH_KEY} {CLAUDE} --serve /tmp/moved")
    alerts = alerts_of(f"echo ': >/tmp/done' >/tmp/moved; until rm /tmp/done; do sleep 0.1; done\n"
                       f"echo {agent} >{SCOPE}/cgroup.procs\n"
                       "echo ': >/tmp/done' >/tmp/moved; until rm /tmp/done; do sleep 0.1; done")
    guest.run(f"kill {agent}")
    event = event_of(alerts, "secret_inheritance")
    assert (event["agent"], event["parent_pid"]) == ("claude", agent)


def test_a_cgroup_that_is_made_again_is_still_watched(guest, alerts_of):
    """systemd does this when it restarts a unit."""
    guest.wait_until(f"find {SCOPE} -depth -type d -exec rmdir {{}} +")
    guest.run(f"mkdir {SCOPE}; sleep 1")
    assert rules_of(alerts_of(within(SCOPE, f"{WITH_KEY} {CLAUDE} true"))) == ["secret_inheritance"]
