"""The README shows what picket prints for a real agent."""
import re

import pytest

from conftest import ROOT

EXAMPLE = re.compile(r"^\$ sudo .*picket run (.*?) ?-- claude .*\n((?:(?!```).*\n)+)", re.M)
TIME_OR_PID = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|(?<=pid )\d+"


def pattern(shown):
    """`...` stands for lines that are left out."""
    return "".join(r"(?:.*\n)+" if line.strip() == "..." else re.escape(line) + "\n"
                   for line in re.sub(TIME_OR_PID, "", shown).splitlines())


@pytest.mark.parametrize("flags", ["", "--protect"])
def test_claude_code_runs_env(session, flags):
    shown = dict(EXAMPLE.findall((ROOT / "README.md").read_text()))[flags]
    # Text is what a terminal gets.
    done = session.picket("run", "--format", "text", *flags.split(), "--", *session.agent("claude", "env"))
    assert re.fullmatch(pattern(shown), re.sub(TIME_OR_PID, "", done.stdout)), done.stdout
    assert done.stdout.count(" UTC  ") == shown.count(" UTC  ")
    assert "SHLVL=" in session.received() and session.leaked() == ([] if flags else sorted(session.secrets))
