"""--host: processes older than the sensor, containers, and the host's own programs."""
import shlex
from datetime import datetime

import pytest

from guest.containers import container
from guest.sensor import API_KEY, CLAUDE, PROBE, WITH_KEY, Sensor, event_of, rules_of

# It shares a long run with API_KEY: a secret must not hide a container.
ID = "0123456789abcdef" * 4
OLD_ID = "fedcba9876543210" * 4
POD = "3f2a1b4c-5d6e-4f70-8a9b-0c1d2e3f4a5b"
SERVE = [CLAUDE, "--serve", "/tmp/tools"]
KEY = [f"OPENAI_API_KEY={API_KEY}"]


def tool(folder, command):
    """A script that has the agent which serves `folder` run `command`, and waits for its end."""
    line = shlex.quote(f"{command}; : >/tmp/done")
    return f"rm -f {folder}/done; echo {line} >{folder}/tools; until [ -e {folder}/done ]; do sleep 0.1; done"


@pytest.fixture(scope="module")
def older(guest):
    """The pids of what runs before the sensor does."""
    guest.run("rm -f /tmp/tools; mkfifo /tmp/tools")
    pids = {"agent": guest.spawn(f"{WITH_KEY} {shlex.join(SERVE)}"), "daemon": guest.spawn(f"{WITH_KEY} sleep 1d")}
    with container(guest, "older", SERVE, KEY, f"/docker/{OLD_ID}") as contained:
        yield {**pids, "contained": contained}
    guest.run(f"kill {pids['agent']} {pids['daemon']}")


@pytest.fixture(scope="module")
def sensor(guest, older):
    with Sensor(guest) as sensor:
        yield sensor


@pytest.fixture(scope="module")
def newer(guest, sensor):
    with container(guest, "newer", SERVE, KEY, f"/system.slice/docker-{ID}.scope") as contained:
        assert sensor.alerts_of("") == []
        yield contained


def test_fexit_is_chosen_where_the_kernel_allows_it(guest, sensor):
    assert f"with {guest.best_hooks} hooks" in sensor.log()


def test_an_agent_older_than_the_sensor_is_caught(sensor, older):
    event = event_of(sensor.alerts_of(tool("/tmp", "true")), "secret_inheritance")
    assert (event["agent"], event["parent_pid"], event["secrets"]) == ("claude", older["agent"], ["OPENAI_API_KEY"])
    assert event["ancestor_programs"][0] == "claude"
    assert "container_id" not in event


def test_an_agent_in_a_container_is_caught_with_its_id(sensor, newer):
    pid, folder = newer
    event = event_of(sensor.alerts_of(tool(folder, "true")), "secret_inheritance")
    assert (event["agent"], event["container_id"], event["parent_pid"]) == ("claude", ID, pid)
    assert (event["exe"], event["cwd"]) == ("/usr/bin/dash", "/")


def test_a_container_older_than_the_sensor_is_known_too(guest, sensor, older):
    pid, _ = older["contained"]
    event = event_of(sensor.alerts_of(f"cat /proc/{pid}/environ"), "environ_read")
    assert (event["target_agent"], event["target_exe"]) == ("claude", "/usr/bin/dash")
    event = event_of(sensor.alerts_of(tool(older["contained"][1], "true")), "secret_inheritance")
    assert (event["container_id"], event["parent_exe"]) == (OLD_ID, "/usr/bin/dash")


def test_a_host_process_that_reads_a_containers_environ_is_reported(sensor, newer):
    pid, _ = newer
    [alert] = sensor.alerts_of(f"cat /proc/{pid}/environ")
    event = alert["event"]
    assert (alert["rule"]["name"], event["target_pid"], event["target_agent"]) == ("environ_read", pid, "claude")
    assert event["target_relation"] == "other" and "container_id" not in event
    assert [secret["name"] for secret in alert["rotate"]] == ["OPENAI_API_KEY"]


@pytest.mark.parametrize("reader, denied", [("cat", False), ("! unshare --user cat", True)])
def test_pid_1_in_a_container_is_its_own_init_by_the_hosts_number(sensor, newer, reader, denied):
    pid, folder = newer
    event = event_of(sensor.alerts_of(tool(folder, f"{reader} /proc/1/environ")), "environ_read")
    assert (event["file_path"], event["target_pid"], event["denied"]) == ("/proc/1/environ", pid, denied)
    assert (event["target_relation"], event["target_secrets"]) == ("init", ["OPENAI_API_KEY"])


def test_a_script_is_read_from_the_containers_own_files(guest, sensor, newer):
    _, folder = newer
    guest.write(f"{folder}/job.sh", ": $OPENAI_API_KEY\n")
    guest.write("/tmp/job.sh", ": the host's file of that name\n")
    event = event_of(sensor.alerts_of(tool(folder, "sh /tmp/job.sh; sleep 0.5")), "secret_read")
    assert event["script_path"] == "/tmp/job.sh"


@pytest.mark.parametrize("cgroup, container_id, pod", [
    (f"machine.slice/docker-{ID}.scope", ID, None),
    (f"docker/{ID}", ID, None),
    (f"kubepods-besteffort-pod{POD.replace('-', '_')}.slice:cri-containerd:{ID}", ID, POD),
    (f"kubepods/burstable/pod{POD}/{ID}", ID, POD),
    (f"kubepods.slice/kubepods-pod{POD.replace('-', '_')}.slice/crio-{ID}.scope", ID, POD),
    (f"machine.slice/libpod-{ID}.scope/container", ID, None),
    pytest.param(f"docker/{ID}" + "/deep" * 100, ID, None, id="100 below a container"),
    pytest.param(f"docker/{ID}" + f"/{'long' * 60}" * 12, ID, None, id="long names below a container"),
    (f"docker/{ID}/docker/{OLD_ID}", ID, None),
    (f"machine.slice/libpod-conmon-{ID}.scope", None, None),
    ("system.slice/cron.service", None, None),
])
def test_a_cgroups_name_gives_the_container_and_pod(sensor, cgroup, container_id, pod):
    folder = f"/sys/fs/cgroup/{cgroup}"
    event = event_of(sensor.alerts_of(f"mkdir -p {folder}; echo $$ >{folder}/cgroup.procs; {PROBE}"), "probe")
    assert (event.get("container_id"), event.get("pod_uid")) == (container_id, pod)


def test_with_cgroup_v1_the_container_is_known_too(sensor):
    folder = f"/run/v1/docker/{ID}"
    alerts = sensor.alerts_of(f"mkdir -p {folder}; echo $$ >{folder}/tasks; {PROBE}")
    assert event_of(alerts, "probe")["container_id"] == ID


def test_a_process_that_reads_anothers_environ_is_reported(sensor, older):
    [alert] = sensor.alerts_of(f"cat /proc/{older['daemon']}/environ")
    assert (alert["rule"]["name"], alert["rule"]["level"]) == ("environ_read_host", "medium")
    assert (alert["event"]["target_exe"], alert["event"]["target_secrets"]) == ("/usr/bin/sleep", ["OPENAI_API_KEY"])


@pytest.mark.parametrize("look_alike", ["cat /proc/self/environ", "ps aux", "pgrep -f sleep", "systemd-detect-virt -c"])
def test_a_look_alike_of_an_environ_read_is_quiet(sensor, look_alike):
    assert sensor.alerts_of(f"{look_alike} || [ $? = 1 ]") == []


def test_a_name_does_not_make_a_look_alike(sensor, older):
    alerts = sensor.alerts_of(f"cp /usr/bin/cat /tmp/ps; /tmp/ps /proc/{older['daemon']}/environ")
    assert rules_of(alerts) == ["environ_read_host"]


def test_a_reused_pid_is_another_process(sensor):
    reuse = "echo 19999 >/proc/sys/kernel/ns_last_pid"
    # Stopped, the sensor can't take the pid for a thread of its own.
    alerts = sensor.alerts_of(f"kill -STOP {sensor.pid}; {reuse}; {CLAUDE} 'exec {PROBE}'; "
                              f"{reuse}; sh -c '{PROBE}; true'; kill -CONT {sensor.pid}")
    first, second = (alert["event"] for alert in alerts)
    assert first["pid"] == second["pid"] == 20001
    assert first["process_guid"] != second["process_guid"] and first["parent_guid"] != second["parent_guid"]
    assert (first.get("agent"), second.get("agent")) == ("claude", None)


def test_a_program_with_a_model_key_and_no_profile_is_pointed_out(any_guest, sensor):
    any_guest.write("/tmp/assistant.py", "import subprocess; subprocess.run(['sh', '-c', 'true'])")
    alerts = sensor.alerts_of(f"{WITH_KEY} python3.11 /tmp/assistant.py")
    assert any("/tmp/assistant.py" in alert["event"].get("suggested_profile", "") for alert in alerts)
    assert set(rules_of(alerts)) == {"unknown_agent"}


def test_no_thread_keeps_more_than_it_needs(guest, sensor):
    ptrace, read_search, setgid, setuid, bpf = 19, 2, 6, 7, 39
    needed = sum(1 << bit for bit in (ptrace, read_search, setgid, setuid, bpf))
    held = guest.output(f"cat /proc/{sensor.pid}/task/*/status | grep -E '^(CapPrm|NoNewPrivs)' | sort -u").split()
    assert held == ["CapPrm:", f"{needed:016x}", "NoNewPrivs:", "1"]


def test_a_second_sensor_on_the_same_state_folder_is_refused(any_guest, sensor):
    assert "another picket is using the state folder" in any_guest.run(sensor.command, status=2).stderr
    assert rules_of(sensor.alerts_of(PROBE)) == ["probe"]


def test_the_first_event_after_a_suspend_has_the_right_time(guest, sensor):
    alerts = sensor.alerts_of("echo +8 >/sys/class/rtc/rtc0/wakealarm; echo mem >/sys/power/state\n"
                              f"date +%s >/tmp/before; {PROBE}; date +%s >/tmp/after")
    before, after = map(int, guest.output("cat /tmp/before /tmp/after").split())
    assert before <= datetime.fromisoformat(event_of(alerts, "probe")["time"]).timestamp() <= after + 1


@pytest.mark.parametrize("step", [-86400, 86400])
def test_the_first_event_after_a_step_of_the_wall_clock_has_the_new_time(guest, sensor, step):
    alerts = sensor.alerts_of(f"date -s @$(($(date +%s) + {step})); {PROBE}")
    time = datetime.fromisoformat(event_of(alerts, "probe")["time"])
    assert abs(time.timestamp() - int(guest.output("date +%s"))) < 60
