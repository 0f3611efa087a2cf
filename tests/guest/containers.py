"""Real runc containers, whose root is an overlay on the guest's own."""
import json
from contextlib import contextmanager


@contextmanager
def container(guest, name, command, environment, cgroup):
    """Starts `command` in new namespaces, and gives its pid on the host and the host's path to its /tmp."""
    bundle = f"/run/bundles/{name}"
    guest.write(f"{bundle}/config.json", json.dumps({
        "ociVersion": "1.0.2",
        "root": {"path": "root"},
        "process": {"args": command, "env": ["PATH=/usr/bin", *environment], "cwd": "/", "user": {"uid": 0, "gid": 0}},
        "mounts": [{"destination": "/proc", "type": "proc", "source": "proc"},
                   {"destination": "/dev", "type": "tmpfs", "source": "tmpfs"},
                   {"destination": "/tmp", "type": "bind", "source": f"{bundle}/tmp", "options": ["bind"]}],
        "linux": {"cgroupsPath": cgroup,
                  "namespaces": [{"type": kind} for kind in ("pid", "mount", "network", "ipc", "uts", "cgroup")]},
    }))
    guest.run(f"""cd {bundle}; mkdir root tmp layer; mkfifo tmp/tools
        mount -t tmpfs layer layer; mkdir layer/upper layer/work
        mount -t overlay overlay -o lowerdir=/,upperdir=layer/upper,workdir=layer/work root
        runc run --detach --pid-file pid {name} </dev/null >log 2>&1 || {{ cat log; false; }}""")
    try:
        yield int(guest.output(f"cat {bundle}/pid")), f"{bundle}/tmp"
    finally:
        guest.run(f"runc delete --force {name}; umount {bundle}/root {bundle}/layer; rm -r {bundle}")
