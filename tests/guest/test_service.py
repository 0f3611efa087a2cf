"""`run --service`, with a stand-in for systemd's socket. debian_install.py has the real systemd."""
from pathlib import Path

import pytest

from guest.sensor import CLAUDE, PROBE, WITH_KEY, Sensor, rules_of

CONFIG = "/etc/site/picket.yaml"
RULES = "/etc/site/rules.d"
SERVICE = f"--service --config {CONFIG}"
RELEASED = Path(__file__).parent / "released"
MANAGER = """
import socket
manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
manager.bind("/run/notify")
while True:
    print(manager.recv(4096).decode(), flush=True)
"""


@pytest.fixture
def site(any_guest):
    any_guest.run(f"rm -rf /etc/site /srv; mkdir -p {RULES} /srv; cp /etc/markers.yml {RULES}")
    any_guest.write(CONFIG, "scope: host\nrules: [builtin, rules.d]\n")
    return any_guest


def reload(sensor, outcome):
    before = len(sensor.health(outcome))
    sensor.guest.run(f"kill -HUP {sensor.pid}")
    sensor.guest.wait_until(f"[ $(grep -c '\"kind\":\"{outcome}\"' {sensor.folder}/feed) -gt {before} ]")
    return sensor.health(outcome)[-1]


def test_systemd_is_told_of_each_state_and_the_watchdog_is_fed(site):
    site.write("/run/manager.py", MANAGER)
    manager = site.spawn("python3 -S /run/manager.py", log="/run/notified")
    site.wait_until("test -S /run/notify")
    with Sensor(site, SERVICE, "env NOTIFY_SOCKET=/run/notify WATCHDOG_USEC=1000000", rules="") as sensor:
        reload(sensor, "reload")
        site.wait_until("[ $(grep -c WATCHDOG=1 /run/notified) -gt 2 ]")
    site.wait_until("grep -q STOPPING /run/notified")
    states = site.output(f"kill {manager}; grep -vE '^(WATCHDOG|STATUS)=' /run/notified").split()
    assert states == ["READY=1", "RELOADING=1", "READY=1", "STOPPING=1"]


@pytest.mark.parametrize("change, culprit", [
    (f"chmod g+w {CONFIG}", CONFIG),
    (f"chown app {CONFIG}", CONFIG),
    ("chmod o+w /etc/site", "/etc/site"),
    (f"chmod 1777 {RULES}", RULES),
    (f"chmod o+w {RULES}/markers.yml", f"{RULES}/markers.yml"),
    (f"mkdir -m 777 {RULES}/empty", f"{RULES}/empty"),
    (f"mv {RULES}/markers.yml /srv; ln -s /srv/markers.yml {RULES}; chown app /srv", "/srv"),
    ("mkdir -m 777 /srv/state", "/srv/state"),
])
def test_what_others_can_write_is_refused_by_name(site, change, culprit):
    result = site.run(f"{change}; timeout 60 picket run {SERVICE} --state-dir /srv/state", status=2)
    assert result.stderr.startswith(f"picket: {culprit}: ") and "change what the service does" in result.stderr


def test_the_last_good_rules_outlast_a_reload_and_a_restart(site):
    sensor = Sensor(site, SERVICE, rules="")
    with sensor:
        site.run(f"sed -i 's/name: probe/name: reloaded/' {RULES}/markers.yml")
        reload(sensor, "reload")
        site.run(f"sed -i 's/name: reloaded/name: untrusted/' {RULES}/markers.yml; chmod o+w {RULES}/markers.yml")
        assert "others can write" in reload(sensor, "reload_failed")["message"]
    site.write(f"{RULES}/markers.yml", "title: [\n")
    site.run(f"echo 'overrides: {{not_yet_known: {{level: low}}}}' >>{CONFIG}")
    with sensor:
        assert rules_of(sensor.alerts_of(f"{WITH_KEY} {CLAUDE} 'exec {PROBE}'"))[0] == "reloaded"
        [stale] = sensor.health("stale_rules")
        assert stale["rule"]["level"] == "high" and f"{RULES}/markers.yml:" in stale["message"]
        assert [trouble["kind"] for trouble in sensor.status()["troubles"]] == ["stale_rules"]
        site.run(f"cp /etc/markers.yml {RULES}; sed -i /overrides/d {CONFIG}")
        reload(sensor, "reload")
        assert sensor.status()["healthy"]


def test_rules_that_the_first_release_kept_still_stand_in(site):
    sensor = Sensor(site, SERVICE, rules="")
    site.write(f"{sensor.folder}/last-good-rules.json", (RELEASED / "last-good-rules-1.json").read_text())
    site.run(f"rm -r {RULES}")
    with sensor:
        assert rules_of(sensor.alerts_of(f"{WITH_KEY} {CLAUDE} true; {PROBE}")) == ["probe", "secret_inheritance"]
