"""A Debian 12 guest with Docker, Podman and containerd, and images for them to run."""
import runpy
import shutil
import subprocess
from contextlib import contextmanager

from conftest import CLEAN_ENV, ROOT
from guest import debian, disk
from guest.machine import Guest

# The kernel is installed whole, since pods need its modules. With AppArmor, the runtimes confine as on Ubuntu.
SYSTEM = ["systemd-sysv", "udev", "dbus", "procps", "iproute2", "busybox", "apparmor", "linux-image-cloud-amd64",
          "containerd", "containernetworking-plugins", "docker.io", "podman", "crun"]
IMAGE_SCRIPT = ROOT / "packaging/image"
AGENT_IMAGE = "localhost/team/agent:1.2"


def make_agent_image(archive):
    """The stand-in agent and its tools. With no command it only sleeps, and so also serves as a pod's sandbox."""
    script, root = runpy.run_path(str(IMAGE_SCRIPT)), archive.with_suffix(".root")
    (root / "usr/bin").mkdir(parents=True)
    for name in "dash", "env", "sleep":
        disk.add_program(root, disk.require(name), name)
    disk.add_stand_ins(root)
    (root / "bin").mkdir()
    shutil.copy(disk.require("dash"), root / "bin/sh")
    files = {str(path.relative_to(root)): script["File"](path.read_bytes(), 0o755)
             for path in root.rglob("*") if path.is_file()}
    archive.write_bytes(script["make_archive"](AGENT_IMAGE, "amd64", files,
                                               {"Cmd": ["sleep", "infinity"], "Env": ["PATH=/usr/bin"]}))
    shutil.rmtree(root)


def make_root(root, tarball):
    """No runtime starts by itself. /root has agent.tar and picket.tar, for them to load."""
    subprocess.run(["cp", "-a", debian.bootstrap(SYSTEM), root], check=True)
    for pattern in "docker*", "podman*", "containerd*", "*.timer":
        for link in root.glob(f"etc/systemd/system/*.wants/{pattern}"):
            link.unlink()
    debian.add_serial_shell(root)
    make_agent_image(root / "root/agent.tar")
    subprocess.run([IMAGE_SCRIPT, "--tarball", tarball, "--output", root / "root/picket.tar"], check=True,
                   env=CLEAN_ENV, stdout=subprocess.DEVNULL)


@contextmanager
def boot(root, flags=()):
    """Boots what make_root made, and uses it up."""
    folder = root.parent
    shutil.copy(root / "vmlinuz", folder)
    disk.make_image(root, folder / "image", "3G")
    shutil.rmtree(root)
    try:
        with Guest(folder, folder / "image", folder / "console", "/sbin/init", flags=["-m", "2048", *flags]) as guest:
            assert guest.output("systemctl is-system-running --wait") == "running"
            yield guest
    finally:
        (folder / "image").unlink()
