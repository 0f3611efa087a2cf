"""Programs from conda-forge, installed on first use."""
import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path("/var/cache" if os.geteuid() == 0 else os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))


def install(name, *packages):
    """The `bin` folder of an environment with these packages."""
    prefix = CACHE / "picket-tests" / name
    prefix.parent.mkdir(parents=True, exist_ok=True)
    receipt = prefix / "installed"
    with open(prefix.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not receipt.exists() or receipt.read_text() != " ".join(packages):
            if not shutil.which("micromamba"):
                pytest.skip(f"{packages[0]} comes from conda-forge, and micromamba is not on PATH")
            shutil.rmtree(prefix, ignore_errors=True)
            subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels",
                            "--channel", "conda-forge", *packages], check=True)
            receipt.write_text(" ".join(packages))
    return prefix / "bin"
