"""Starting, stopping and reloading."""
import os
import re
import shutil
import signal
import subprocess

import pytest

from conftest import PICKET, ROOT, descriptor_details
from live.harness import WORKLOAD, rule, wait_for

AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def refusal(sensor, *argv):
    result = subprocess.run(argv, env=sensor.env, cwd=sensor.folder, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1), result.stderr
    assert not (sensor.folder / "ran").exists()
    return result.stderr


@pytest.mark.parametrize("arguments, words", [
    ([], ["no scope", "-- COMMAND"]),
    (["--", "no-such-program"], ["no-such-program", "PATH"]),
    (["--pid", "4194303"], ["4194303", "no running process"]),
    (["--pid", "4194303", "--", "touch", "ran"], ["scope"]),
    (["--rules", "broken.yml", "--", "touch", "ran"], ["broken.yml:1", "did you mean `command`"]),
    (["--output", "absent/alerts", "--", "touch", "ran"], ["absent/alerts", "No such file"]),
    (["--record", "absent/events", "--", "touch", "ran"], ["absent/events", "--record"]),
], ids=lambda value: " ".join(value))
def test_bad_input_gives_one_message_and_runs_nothing(sensor, arguments, words):
    sensor.write("broken.yml", rule("broken", "process_creation", {"comand": "x"}))
    message = refusal(sensor, PICKET, "run", *arguments)
    assert all(word in message for word in words), message


def test_no_privileges(sensor):
    message = refusal(sensor, *AS_NOBODY, shutil.copy(PICKET, sensor.folder), "run", "--", "touch", "ran")
    assert "privilege" in message and "sudo" in message


def test_no_btf(sensor):
    message = refusal(sensor, "unshare", "--mount", "sh", "-c", 'mount -t tmpfs none /sys/kernel/btf; exec "$@"', "sh",
                      PICKET, "run", "--", "touch", "ran")
    assert "CONFIG_DEBUG_INFO_BTF" in message


@pytest.mark.parametrize("script, status", [("exit 7", 7), ("kill -KILL $$", 128 + signal.SIGKILL)])
def test_run_ends_with_the_commands_status_once_its_events_are_written(sensor, script, status):
    assert sensor.run(["sh", "-c", f"/bin/true; {script}"], status=status).fired() == ["secret_inheritance"]


def test_the_command_gets_the_streams_the_environment_and_nothing_else(sensor):
    probe = 'read -r line; echo "$line $GIVEN"; nice; ls /proc/$$/fd; grep -E "^(Sig(Blk|Ign)|NoNew)" /proc/self/status'
    unwatched = subprocess.run(["sh", "-c", probe], input="in\n", env={**sensor.env, "GIVEN": "on"}, text=True,
                               capture_output=True)
    with sensor.started(["sh", "-c", probe], env={"GIVEN": "on"}) as run:
        run.tell("in")
    assert run.stdout == unwatched.stdout and run.stdout.startswith("in on\n")


def test_under_sudo_the_command_runs_as_the_caller(sensor):
    run = sensor.run(["id"], env={"SUDO_UID": "65534", "SUDO_GID": "65534"})
    assert re.findall(r"\d+", run.stdout) == ["65534"] * 3


def bpf_objects(pid):
    details = "".join(descriptor_details(pid))
    return set(re.findall(r"^(prog|map|link)_id:\s*(\d+)", details, re.MULTILINE))


def exists(kind, number):
    return subprocess.run(["/usr/sbin/bpftool", kind, "show", "id", number], capture_output=True).returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_writes_what_is_pending_and_leaves_no_bpf_object(sensor, stop):
    command = ["sh", "-c", f"read -r _; {WORKLOAD} spawn 1 /bin/true; exec sleep 60"]
    with sensor.started(command, status=128 + stop) as run:
        objects = bpf_objects(run.process.pid)
        assert {kind for kind, _ in objects} == {"prog", "map", "link"} and all(exists(*one) for one in objects)
        with run.paused():
            run.tell()
            run.hear()
            run.process.send_signal(stop)
    assert run.fired() == ["secret_inheritance"] and run.health("stop")
    wait_for(lambda: not any(exists(*one) for one in objects))


def test_a_signal_ends_the_watch_of_a_pid_and_not_the_process(sensor):
    with sensor.already_running(["sh", "-c", "echo; read -r _"]) as process:
        with sensor.started(flags=["--pid", str(process.pid)]) as run:
            run.process.terminate()
        assert process.poll() is None and run.health("stop")


def test_a_hundred_reloads_under_load_leave_no_gap(sensor):
    markers = (rule("exec", "process_creation", {"command|endswith": " marker"}) + "\n---\n"
               + rule("open", "file_access", {"file_path|endswith": "/marker.txt"}))
    rules = sensor.write("rules.yml", markers)
    agent = sensor.script("""
        import select
        count = 0
        while not select.select([0], [], [], 0.002)[0]:
            tool("/bin/true", "marker")
            open("marker.txt").close()
            count += 1
        say(count)
    """)
    sensor.write("marker.txt", "")
    with sensor.started(agent, rules=[rules]) as run, run.output.open() as feed:
        def reloaded():
            return '"kind":"reload' in feed.read()

        for number in range(100):
            extra = rule(f"extra{number}", "file_access", {"file_path|contains": f"/folder{number}/"})
            os.replace(sensor.write("next", "title: [" if number == 50 else f"{markers}\n---\n{extra}"), rules)
            run.process.send_signal(signal.SIGHUP)
            wait_for(reloaded)
    assert len(run.alerts("exec")) == len(run.alerts("open")) == int(run.stdout) > 50
    assert len(run.health("reload")) == 99 and "rules.yml" in run.health("reload_failed")[0]["message"]


THREE = ["secret_inheritance", "pickle_transport", "environ_read"]


@pytest.mark.parametrize("wrapper, live", [([], True), (["setpriv", "--bounding-set=-bpf,-sys_admin"], False)])
def test_the_quickstart_shows_three_alerts_and_says_whether_they_are_live(sensor, wrapper, live):
    result = subprocess.run([*wrapper, ROOT / "packaging/quickstart"], capture_output=True, text=True, check=True,
                            env={**sensor.env, "PICKET_BUILD": str(PICKET.parent)})
    assert re.findall(r"^HIGH .* UTC  (\w+)", result.stdout, re.MULTILINE) == THREE
    assert ("NOT live" in result.stdout) == ("no privilege" in result.stderr) == (not live)
    assert re.findall(r"^  enforced +(.*)", result.stdout, re.MULTILINE) == live * [
        "withheld OPENAI_API_KEY, DATABASE_URL", "prevented"]
