"""The guests' disks: a small system made of this machine's programs, and the picket under test."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import BUILD, CLEAN_ENV, PICKET
from guest import arm64

FILES = Path(__file__).parent / "files"
# Signatures tell programs by their executable, so these are the real ones. busybox gives the rest.
PROGRAMS = "busybox cat dash env head pgrep ps python3.11 runc setpriv sleep systemd-detect-virt unshare".split()


def require(program):
    path = shutil.which(program, path=CLEAN_ENV["PATH"])
    if not path:
        pytest.skip(f"{program} is absent; run packaging/install-dependencies test")
    return path


def add_program(root, program, name):
    shutil.copy(program, root / "usr/bin" / name)
    add_libraries(root, program)


def add_libraries(root, program):
    for library in re.findall(r"(/\S+) \(0x", subprocess.run(["ldd", program], capture_output=True, text=True).stdout):
        target = root / library[1:]
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, target)


def add_stand_ins(root):
    shutil.copytree(FILES / "agents", root / "opt/agents/bin")
    shutil.copy(FILES / "serve", root / "usr/bin/serve")


def add_native_programs(root):
    for name in PROGRAMS:
        add_program(root, require(name), name)
    add_program(root, PICKET, "picket")
    shutil.copytree("/usr/lib/python3.11", root / "usr/lib/python3.11", symlinks=True,
                    ignore=shutil.ignore_patterns("test", "config-*", "lib2to3", "pydoc_data"))
    add_libraries(root, next(root.glob("usr/lib/python3.11/lib-dynload/_ctypes.*")))
    for name in "calls32", "env32", "race_guard":
        shutil.copy(BUILD / "tests/live" / name, root / "usr/bin")
    subprocess.run([require("gcc"), "-O1", FILES / "odd_open.c", "-o", root / "usr/bin/odd-open"], check=True)


def make_small_system(root, is_arm64=False):
    for folder in "usr/bin usr/lib usr/lib64 dev etc proc run sys tmp var/lib".split():
        (root / folder).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    for link, target in {"bin": "usr/bin", "lib": "usr/lib", "lib64": "usr/lib64", "usr/bin/sh": "dash",
                         "usr/bin/python3": "python3.11"}.items():
        (root / link).symlink_to(target)
    arm64.add_programs(root, PROGRAMS) if is_arm64 else add_native_programs(root)
    for applet in subprocess.check_output([require("busybox"), "--list"], text=True).split():
        if not (root / "usr/bin" / applet).exists():
            (root / "usr/bin" / applet).symlink_to("busybox")
    shutil.copytree(FILES.parents[1] / "live/stand_ins", root / "opt/stand_ins")
    (root / "etc/resolv.conf").touch()
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\napp:x:1000:1000::/tmp:/bin/sh\n")
    shutil.copy(FILES / "markers.yml", root / "etc")
    shutil.copy(FILES / "init", root / "init")
    add_stand_ins(root)


def make_image(root, image, size):
    subprocess.run([require("mkfs.ext4"), "-q", "-E", "root_owner=0:0", "-d", root, image, size], check=True,
                   stdout=subprocess.DEVNULL)
