"""The start of each test's agent: how it runs a tool."""
import os
import subprocess
import sys

PYTHON = sys.executable
CLEAN = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "HOME": os.environ.get("HOME", "/")}
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


def tool(*argv, inherit=False, **options):
    options.setdefault("env", None if inherit else CLEAN)
    options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(argv, stdout=subprocess.DEVNULL, **options)


def output(*argv, **options):
    """The status and the text of a tool that inherits the environment."""
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          errors="replace", **options)
    return done.returncode, done.stdout


def say(text="done"):
    print(text, flush=True)
