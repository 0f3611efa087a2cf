"""Debian's cloud kernels, fetched once into the build folder."""
import lzma
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from conftest import BUILD

CACHE = BUILD / "guest"
METAPACKAGES = {"6.1": "linux-image-cloud-amd64", "6.12": "linux-image-6.12-cloud-amd64"}


def fetch(series):
    """The folder that holds the series' `vmlinuz` and `overlay.ko`."""
    folder = CACHE / series
    if not folder.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            unpack(download(METAPACKAGES[series], Path(scratch))).rename(folder)
    return folder


def download(metapackage, scratch):
    if not shutil.which("apt-get"):
        pytest.skip("the guests' kernels are fetched with apt-get, which is absent")
    depends = subprocess.run(["apt-cache", "depends", metapackage], capture_output=True, text=True).stdout
    package = re.search(r"Depends: (linux-image-\S+)", depends)
    if not package:
        pytest.skip(f"apt knows no {metapackage}; it is in Debian 12, after `apt-get update`")
    result = subprocess.run(["apt-get", "download", package[1]], cwd=scratch, capture_output=True, text=True)
    if result.returncode:
        pytest.skip(f"cannot download {package[1]}: {result.stderr}")
    return next(scratch.glob("*.deb"))


def unpack(package):
    tree, wanted = package.with_name("tree"), package.with_name("wanted")
    subprocess.run(["dpkg", "-x", package, tree], check=True)
    wanted.mkdir()
    next(tree.glob("boot/vmlinuz-*")).rename(wanted / "vmlinuz")
    module = next(tree.rglob("overlay.ko*"))
    content = module.read_bytes()
    (wanted / "overlay.ko").write_bytes(lzma.decompress(content) if module.suffix == ".xz" else content)
    return wanted
