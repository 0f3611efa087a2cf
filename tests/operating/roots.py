"""Root folders that hold glibc, and only what a test adds."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import SANITIZED
from operating.commands import output

GLIBC = ["ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libresolv.so.2"]
# Empty since 2.34, but older programs ask for them.
GLIBC_STUBS = ["libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"]


def old_system():
    """The folders of glibc 2.34, and of a Python that runs on it."""
    # Only the installer gets the caller's environment, for its registry settings.
    prefix = Path(subprocess.check_output([Path(__file__).parent / "install-old-glibc"], text=True).strip())
    return prefix / "x86_64-conda-linux-gnu/sysroot/lib64", prefix


def this_system():
    return Path("/lib/x86_64-linux-gnu"), Path("/usr")


def make(root, glibc):
    if os.geteuid() != 0:
        pytest.skip("changing the root folder needs root")
    for folder in "usr/bin", "usr/lib64", "usr/local", "tmp":
        (root / folder).mkdir(parents=True)
    # Red Hat's loader looks in the first, and Debian's in the last.
    for link, target in {"lib64": "usr/lib64", "bin": "usr/bin", "usr/lib/x86_64-linux-gnu": "../lib64"}.items():
        (root / link).parent.mkdir(exist_ok=True)
        (root / link).symlink_to(target)
    for name in GLIBC + GLIBC_STUBS:
        shutil.copy(glibc / name, root / "usr/lib64")


def add_program(root, program, name=None):
    shutil.copy(program, root / "usr/bin" / (name or Path(program).name))
    for library in map(Path, re.findall(r"=> (/\S+)", output("ldd", program))):
        if library.name not in GLIBC + GLIBC_STUBS:
            shutil.copy(library, root / "usr/lib64")


def add_python(root, prefix):
    add_program(root, prefix / "bin/python3.11", "python3")
    shutil.copytree(prefix / "lib/python3.11", root / "usr/lib/python3.11", symlinks=True,
                    ignore=shutil.ignore_patterns("test", "config-*", "site-packages", "idlelib", "ensurepip"))


def chroot(root):
    """The start of a command that runs in `root` as it is. Only a sanitizer gets /proc there, which it needs."""
    if not SANITIZED:
        return ["chroot", root]
    (root / "proc").mkdir(exist_ok=True)
    return ["unshare", "--mount-proc", "--root", root]


def inside(root):
    """The start of a command that runs in `root`, where it keeps its privileges."""
    return ["bwrap", "--bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--ro-bind", "/sys", "/sys",
            "--cap-add", "ALL", "--chdir", "/tmp", "--die-with-parent"]
