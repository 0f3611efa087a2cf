import shutil
import subprocess

import pytest

from conftest import CLEAN_ENV


def output(*command, status=0, **options):
    """What the command prints, on both streams."""
    if not shutil.which(command[0], path=CLEAN_ENV["PATH"]):
        pytest.skip(f"{command[0]} is absent; run packaging/install-dependencies build test")
    result = subprocess.run(command, env=CLEAN_ENV, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            **options)
    assert result.returncode == status, result.stdout
    return result.stdout
