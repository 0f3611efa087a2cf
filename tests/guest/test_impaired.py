"""A sensor that can't have all it needs does what it can, and says what it can't."""
import json
from contextlib import contextmanager

from guest import kernels
from guest.sensor import CLAUDE, WITH_KEY, Sensor, event_of, rules_of

BTF = "/sys/kernel/btf/vmlinux"


@contextmanager
def member_renamed(guest, member):
    """As if a new kernel had renamed a member of a struct. The verifier then refuses what reads it."""
    guest.run(f"""python3 -Sc 'open("/run/btf", "wb").write(
        open("{BTF}", "rb").read().replace(b"\\0{member}\\0", b"\\0{member.upper()}\\0"))'
        mount --bind /run/btf {BTF}""")
    try:
        yield
    finally:
        guest.run(f"umount {BTF}")


def doctor(guest, options="", status=0):
    return json.loads(guest.run(f"picket doctor --format json {options}", status=status).stdout)["checks"]


def test_doctor_finds_nothing_wrong_with_a_stock_kernel(guest):
    checks = doctor(guest)
    # The one blind spot of tracepoints.
    remarks = [(check["result"], "io_uring" in check["detail"]) for check in checks if check["result"] != "ok"]
    assert remarks == ([] if guest.best_hooks == "fexit" else [("warning", True)])
    assert {"name": "hook path", "result": "ok", "detail": guest.best_hooks} in checks


def test_a_hook_that_fails_the_verifier_is_named_and_the_others_run(any_guest):
    with member_renamed(any_guest, "orig_ax"):
        with Sensor(any_guest, "--host --hooks tracepoint") as sensor:
            alerts = sensor.alerts_of(f"{WITH_KEY} {CLAUDE} 'cat /proc/1/environ'")
            [failure] = sensor.health("hook_failed")
            troubles = sensor.status()["troubles"]
        checks = doctor(any_guest, "--hooks tracepoint", status=1)
    assert rules_of(alerts) == ["secret_inheritance"]
    assert failure["rule"]["level"] == "high" and "hook sys_exit" in failure["message"]
    assert "verifier rejected it" in failure["message"] and "pt_regs.orig_ax" in failure["message"]
    assert troubles == [{"kind": "hook_failed", "message": failure["message"]}]
    assert [check["name"] for check in checks if check["result"] == "failed"] == ["hook", "canary open"]


def test_tracepoints_stand_in_for_an_fexit_hook_that_fails(any_guest):
    with member_renamed(any_guest, "open_flag"), Sensor(any_guest) as sensor:
        assert rules_of(sensor.alerts_of(f"{CLAUDE} 'cat /proc/1/environ'")) == ["environ_read"]
        status = sensor.status()
    assert (status["hook_path"], status["healthy"]) == ("tracepoint", True)


def test_a_kernel_without_btf_gets_cause_and_mend(any_guest):
    result = any_guest.run("unshare -m sh -c 'mount -t tmpfs none /sys/kernel/btf; picket run --host'", status=2)
    assert "CONFIG_DEBUG_INFO_BTF" in result.stderr


def test_a_sensor_in_a_child_pid_namespace_alerts_and_reports_its_blind_spot(any_guest):
    with Sensor(any_guest, launcher="unshare --pid --fork --mount-proc") as sensor:
        event = event_of(sensor.alerts_of(f"{WITH_KEY} {CLAUDE} true"), "secret_inheritance")
        [spot] = sensor.health("blind_spot")
        assert not sensor.status()["healthy"]
    assert event["agent"] == "claude" and "pid" not in event
    assert "child PID namespace" in spot["message"]


def test_doctor_names_lockdown(boot):
    with boot(kernels.CHOSEN[-1], "lockdown=confidentiality") as guest:
        [failed] = [check for check in doctor(guest, status=1) if check["result"] == "failed"]
    assert "lockdown is in confidentiality mode" in failed["detail"]
