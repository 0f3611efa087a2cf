"""The life of the .deb, in a Debian 12 guest with systemd. Each test goes on from the one before.

It needs root and debootstrap, and takes minutes, so it runs only by name:

    cmake --build build --target package && sudo pytest-3 tests/guest/debian_install.py
"""
import json
import re
import shutil
import subprocess

import pytest

from conftest import BUILD, CLEAN_ENV, json_lines
from guest import disk, kernels
from guest.debian import add_serial_shell, bootstrap
from guest.machine import Guest
from guest.sensor import API_KEY, CLAUDE, WITH_KEY

SYSTEM = ["systemd-sysv", "udev", "dbus", "cron", "procps", "needrestart", "virt-what", "busybox"]
FEED = "/var/log/picket/alerts.jsonl"
CONFIG = "/etc/picket/picket.yaml"
RULE = ("title: Ours\nname: ours\nlogsource: {product: linux, category: process_creation}\n"
        "detection: {selection: {command: sleep 0.00}, condition: selection}\nlevel: low\n")


def next_release(package, target):
    tree = target.with_suffix("")
    subprocess.run(["dpkg-deb", "-R", package, tree], check=True)
    control = tree / "DEBIAN/control"
    control.write_text(re.sub(r"(?m)^Version: .*", r"\g<0>+next", control.read_text()))
    subprocess.run(["dpkg-deb", "-Zgzip", "-z1", "-b", tree, target], check=True, stdout=subprocess.DEVNULL)
    shutil.rmtree(tree)


@pytest.fixture(scope="module")
def debian(tmp_path_factory):
    [package] = BUILD.glob("picket_*.deb")
    depends = subprocess.check_output(["dpkg-deb", "-f", package, "Depends"], text=True, env=CLEAN_ENV)
    kernel, folder = kernels.fetch("6.1"), tmp_path_factory.mktemp("debian")
    root = folder / "root"
    system = bootstrap(SYSTEM + [entry.split()[0] for entry in depends.split(",")])
    subprocess.run(["cp", "-a", system, root], check=True)
    shutil.copy(package, root / "root/picket.deb")
    next_release(package, root / "root/next.deb")
    add_serial_shell(root)
    disk.make_image(root, folder / "image", "1G")
    shutil.rmtree(root)
    with Guest(kernel, folder / "image", folder / "console", init="/sbin/init") as guest:
        assert guest.output("systemctl is-system-running --wait") == "running"
        yield guest
    (folder / "image").unlink()


def wait(guest, condition):
    guest.wait_until(condition, explain="journalctl -u picket -n 30; picket status")


def reboot(guest):
    # The delay lets the reply out before the shutdown ends the program that sends it.
    guest.run("systemd-run --on-active=2 --timer-property=AccuracySec=1 systemctl reboot")
    guest.await_boot()


def status(guest):
    return json.loads(guest.output("picket status --format json"))


def feed(guest):
    return json_lines(guest.output(f"cat {FEED}"))


def backlog(guest):
    return sum(output["backlog"] for output in status(guest)["outputs"] if output["name"] == "siem")


def test_the_package_installs_and_its_service_watches_the_host(debian):
    debian.run("dpkg -i /root/picket.deb")
    wait(debian, "systemctl is-enabled picket && systemctl is-active picket")
    now = status(debian)
    assert (now["scope"], now["hook_path"], now["troubles"]) == ("the host", "fexit", [])
    assert all(check["result"] == "ok" for check in json.loads(debian.output("picket doctor --format json"))["checks"])


def test_the_service_is_confined(debian, capsys):
    fields = dict(re.findall(r"(\w+):\s*(.*)", debian.output(f"cat /proc/{status(debian)['pid']}/status")))
    ptrace, read_search, setgid, setuid, bpf = 19, 2, 6, 7, 39
    assert int(fields["CapPrm"], 16) == sum(1 << bit for bit in (ptrace, read_search, setgid, setuid, bpf))
    assert (fields["NoNewPrivs"], fields["Seccomp"]) == ("1", "2")
    with capsys.disabled():
        print("\n" + debian.output("systemd-analyze security picket | tail -n 1"), "; resident", fields["VmRSS"])


def test_a_boot_gives_no_alert_and_nor_do_the_systems_own_tools(debian, capsys):
    debian.run(f": >{FEED}")
    reboot(debian)
    assert debian.output("systemctl is-system-running --wait") == "running"
    debian.run("systemd-detect-virt -c || true; virt-what; needrestart -b; ps aux; top -bn1; run-parts /etc/cron.daily")
    now, records = status(debian), feed(debian)
    assert "start" in [record["health"]["kind"] for record in records if record["type"] == "health"]
    assert [record["message"] for record in records if record["rule"]["level"] != "informational"] == []
    assert now["events"] > 100 and now["losses"] == {}
    with capsys.disabled():
        print("\n" + debian.output("picket status"))


def test_a_reload_adds_an_output_and_a_rule(debian):
    debian.write("/etc/picket/rules.d/ours.yml", RULE)
    debian.run(f"sed -i '/^outputs:/a\\  - {{to: \"syslog+tcp://127.0.0.1:5514\", name: siem}}' {CONFIG}")
    debian.run("systemctl reload picket; picket status | grep -q siem")
    debian.run("sleep 0.00")
    wait(debian, f"grep -q '\"name\":\"ours\"' {FEED}")


def test_the_service_alerts_on_an_agent_and_reads_its_script(debian):
    debian.write("/home/job.sh", ": $OPENAI_API_KEY; sleep 2\n")
    debian.run(f"systemd-run --wait -p DynamicUser=yes {WITH_KEY} {CLAUDE} 'sh /home/job.sh'")
    wait(debian, f"grep -q '\"name\":\"secret_read\"' {FEED}")
    alerts = {record["rule"]["name"]: record for record in feed(debian) if record["type"] == "alert"}
    assert alerts.keys() == {"ours", "secret_inheritance", "secret_read"}
    assert [secret["name"] for secret in alerts["secret_inheritance"]["rotate"]] == ["OPENAI_API_KEY"]
    assert backlog(debian) == 3
    debian.run(f"grep -r {API_KEY} /var/lib/picket /var/log/picket", status=1)


@pytest.mark.parametrize("blow", ["kill -9 {pid}", "dpkg -i /root/next.deb", "kill -STOP {pid}"])
def test_the_service_comes_back_with_its_spool(debian, blow):
    before = status(debian)["pid"]
    debian.run(blow.format(pid=before))
    wait(debian, f"! kill -0 {before}")
    wait(debian, "systemctl is-active picket")
    assert status(debian)["pid"] != before
    assert backlog(debian) == 3


def test_a_broken_rule_fails_the_reload_but_not_the_next_start(debian):
    debian.write("/etc/picket/rules.d/ours.yml", RULE.replace("command", "comand"))
    debian.run("systemctl reload picket", status=1)
    debian.run("systemctl restart picket")
    troubles = status(debian)["troubles"]
    assert [trouble["kind"] for trouble in troubles if "comand" in trouble["message"]] == ["stale_rules"]
    debian.write("/etc/picket/rules.d/ours.yml", RULE)


def test_the_service_protects_only_with_its_drop_in(debian):
    def restarted():
        debian.run("systemctl daemon-reload; systemctl restart picket")
        now = status(debian)
        may_kill = int(debian.output(f"grep CapPrm /proc/{now['pid']}/status").split()[1], 16) >> 5 & 1
        # An earlier test left an output whose receiver is down.
        troubles = [trouble["kind"] for trouble in now["troubles"] if trouble["kind"] != "sink_error"]
        return now["protection"]["mode"], troubles, may_kill

    drop_ins = "/etc/systemd/system/picket.service.d"
    debian.run(f"cp -p {CONFIG} /root/before.yaml; echo 'protect: {{mode: enforce}}' >>{CONFIG}")
    # Later tests count the alerts in the spool.
    quiet = "overrides: {secret_inheritance: {enabled: false}, environ_read: {enabled: false}}"
    debian.run(f"echo '{quiet}' >>{CONFIG}")
    assert restarted() == ("dry-run", ["protect_failed"], 0)
    debian.run(f"install -D -m 644 /usr/share/picket/protect.conf {drop_ins}/protect.conf")
    assert restarted() == ("enforce", [], 1)
    debian.write("/opt/agents/claude", "#!/bin/sh\nsleep 2\nsleep 1\ncat /proc/self/environ >/tmp/variables\n", "755")
    debian.run(f"setpriv --reuid 1000 {WITH_KEY} /opt/agents/claude; grep -q PATH /tmp/variables")
    debian.run(f"grep {API_KEY} /tmp/variables", status=1)
    assert status(debian)["protection"]["enforced"]["withheld"] > 0
    debian.run(f"cp -p /root/before.yaml {CONFIG}")
    assert restarted() == ("off", [], 0)
    debian.run(f"rm -r {drop_ins}; systemctl daemon-reload")


def test_removal_keeps_the_spool_for_the_next_install(debian):
    debian.run("dpkg -r picket; test -s /var/lib/picket/spool.db")
    debian.run("pgrep -x picket", status=1)
    debian.spawn("busybox nc -l -p 5514 -e sh -c 'cat >/tmp/received'")
    debian.run("dpkg -i /root/next.deb")
    wait(debian, "grep -q secret_read /tmp/received")
    assert debian.output("cat /tmp/received").count('"type":"alert"') == 3


def test_every_stop_but_the_two_blows_was_clean(debian):
    assert re.findall(r"Failed with result '(\S+)'", debian.output("journalctl -u picket")) == ["signal", "watchdog"]


def test_a_broken_configuration_does_not_hold_up_the_boot_and_is_tried_again(debian):
    debian.run(f"echo 'scoop: host' >>{CONFIG}")
    reboot(debian)
    wait(debian, "systemctl is-active multi-user.target && journalctl -b -u picket | grep -q 'picket.yaml:.*scoop'")
    debian.run(f"sed -i /scoop/d {CONFIG}")
    wait(debian, "systemctl is-active picket")


def test_a_purge_leaves_nothing(debian):
    debian.run("rm /etc/picket/rules.d/ours.yml; dpkg -P picket")
    debian.run("pgrep -x picket", status=1)
    assert debian.output("find /etc /usr /var -iname '*picket*'") == ""
