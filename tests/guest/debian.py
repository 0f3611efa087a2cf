"""Guests that hold a whole Debian 12 with systemd."""
import hashlib
import os
import shutil
import subprocess

import pytest

import conda
from guest import disk, kernels


def bootstrap(packages):
    """A minimal Debian with only these packages added, kept for the next run."""
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    root = conda.CACHE / "picket-tests" / f"debian-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    if not root.is_dir():
        draft = root.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        subprocess.run([disk.require("debootstrap"), "--variant=minbase", "--include=" + ",".join(packages),
                        "bookworm", draft, kernels.mirror()], check=True, stdout=subprocess.DEVNULL)
        shutil.rmtree(draft / "var/cache/apt/archives")
        draft.rename(root)
    return root


def add_serial_shell(root):
    """Makes the system answer a Guest, and gives it the stand-in agents."""
    disk.add_stand_ins(root)
    (root / "etc/hostname").write_text("guest\n")
    (root / "etc/systemd/system/serve.service").write_text("[Service]\nExecStart=/usr/bin/serve\n")
    (root / "etc/systemd/system/multi-user.target.wants/serve.service").symlink_to("../serve.service")
