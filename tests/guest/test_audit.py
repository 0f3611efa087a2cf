"""Only the audit walks a process's mounts in the kernel, so each kernel must verify and run that too."""
import json

from guest.sensor import API_KEY, WITH_KEY

AS_APP = "env SUDO_UID=1000 SUDO_GID=1000"
OWN_PIDS = "unshare --map-current-user --pid --fork"


def test_the_audit_tells_which_proc_a_tool_has(guest):
    tools = f"env -i sleep 0; env -i {OWN_PIDS} --mount sleep 0; env -i {OWN_PIDS} --mount-proc sleep 0; :"
    # Linux 7 may skip a preempted hook, and the audit then rightly gives no verdict. Only that is grounds for a retry.
    for _ in range(5):
        done = guest.run(f"{AS_APP} {WITH_KEY} picket audit --agent demo --format json --state-dir /var/lib/audit "
                         f"-- sh -c '{tools}'", status=None)
        if "skipped_hook" not in done.stdout:
            break
    printed = done.stdout
    assert done.returncode == 1 and API_KEY not in printed
    assert [(way["steps"][1], way["sees_agent_in_proc"], way["exposed"]) for way in json.loads(printed)["ways"]] == [
        ("fail", True, ["OPENAI_API_KEY"]), ("pass", True, []), ("pass", False, [])]
