"""Debian's cloud kernels, fetched once into the build folder."""
import lzma
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from conftest import BUILD

CACHE = BUILD / "guest"
# By series: the metapackage, and its suite unless that is this machine's own.
KNOWN = {
    "5.10": ("linux-image-cloud-amd64", "bullseye"),
    "6.1": ("linux-image-cloud-amd64", None),
    "6.12": ("linux-image-6.12-cloud-amd64", None),
    "newest": ("linux-image-cloud-amd64", "trixie-backports"),
    "6.12-arm64": ("linux-image-6.12-cloud-arm64", "bookworm-security"),
}
CHOSEN = os.environ.get("PICKET_KERNELS", "6.1 6.12").split()
# It gets the basic build of the programs, which has no fexit hooks.
BASIC = "5.10"


def is_arm64(series):
    return series.endswith("-arm64")


def fetch(series):
    """The folder that holds the series' `vmlinuz` and `overlay.ko`."""
    folder = CACHE / series
    if not folder.is_dir():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            download(*KNOWN[series], Path(scratch))
            unpack(Path(scratch)).rename(folder)
    return folder


def apt(*command, folder=None):
    if not shutil.which(command[0]):
        pytest.skip(f"the guests' kernels are fetched with {command[0]}, which is absent")
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        pytest.skip(f"cannot fetch a kernel; this needs Debian 12, after `apt-get update`: {result.stderr}")
    return result.stdout


def mirror(suite=""):
    """The Debian mirror that this machine uses."""
    label = "Debian-Security" if suite.endswith("-security") else "Debian"
    return apt("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Label: {label}").split()[0]


def options_for(suite, architecture, scratch):
    """Options that point apt at another suite, and leave this machine's lists alone."""
    (scratch / "lists/partial").mkdir(parents=True)
    (scratch / "sources.list").write_text(f"deb {mirror(suite)} {suite} main\n")
    options = [f"-oDir::Etc::SourceList={scratch}/sources.list", "-oDir::Etc::SourceParts=-",
               f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}",
               f"-oAPT::Architecture={architecture}", f"-oAPT::Architectures={architecture}"]
    apt("apt-get", *options, "update")
    return options


def download(metapackage, suite, scratch):
    options = options_for(suite, metapackage.rpartition("-")[2], scratch) if suite else []
    # Newer kernels come in two packages: the image, and the modules.
    needed = apt("apt-cache", *options, "depends", "--recurse", "--important", metapackage)
    packages = re.findall(r"(?m)^linux-(?:image|binary|modules)-\S+", needed)
    apt("apt-get", *options, "download", *packages, folder=scratch)


def unpack(scratch):
    tree, wanted = scratch / "tree", scratch / "wanted"
    for package in scratch.glob("*.deb"):
        subprocess.run(["dpkg", "-x", package, tree], check=True)
    wanted.mkdir()
    shutil.copy(next(tree.rglob("vmlinuz*")), wanted / "vmlinuz")
    module = next(tree.rglob("overlay.ko*"))
    content = module.read_bytes()
    (wanted / "overlay.ko").write_bytes(lzma.decompress(content) if module.suffix == ".xz" else content)
    return wanted
