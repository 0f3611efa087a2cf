"""The outputs under the live sensor, and on a terminal or pipe."""
import json
import os
import pty
import signal
import socket
import subprocess
import sys
import time

import pytest

from conftest import CLEAN_ENV, PICKET, json_lines, wait_for
from feed import RULE, Feed, alerts, events, health, live
from receivers import Receiver

MARKER_RULE = """
title: Marker
name: marker
level: high
logsource: {product: linux, category: process_creation}
detection: {selection: {exe|endswith: /true, command|contains: marker}, condition: selection}
"""
# Runs /bin/true once for each line of its input.
RUN_PER_LINE = ["--", "sh", "-c", "while read -r line; do /bin/true marker $line; done"]


def trigger(process, count=1):
    process.stdin.write("".join(f"{number}\n" for number in range(count)))
    process.stdin.flush()


@live
def test_a_hung_sink_holds_up_neither_capture_nor_the_other_sinks(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hung, Receiver() as hook:
        stuck = {"to": f"http://127.0.0.1:{hung.getsockname()[1]}", "timeout": "1h"}
        feed = Feed(tmp_path, stuck, hook.url, rule=MARKER_RULE)
        with feed.started("--no-fold", "--drain-timeout", "300ms", *RUN_PER_LINE, name="run") as process:
            trigger(process, 2000)
            wait_for(lambda: len(alerts(hook.taken)) == 2000)
            assert feed.spooled() >= 2000
            feed.finish()
    assert len(alerts(feed.records())) == 2000 and not health(feed.records(), "loss")
    assert health(hook.taken, "start") and health(hook.taken, "stop")


@live
def test_sighup_opens_a_rotated_file_again(tmp_path):
    feed = Feed(tmp_path, rule=MARKER_RULE)
    with feed.started("--no-fold", *RUN_PER_LINE, name="run") as process:
        trigger(process, 500)
        wait_for(lambda: alerts(feed.records()))
        rotated = feed.local.rename(tmp_path / "rotated")
        process.send_signal(signal.SIGHUP)
        wait_for(feed.local.exists)
        trigger(process, 500)
        feed.finish()
    before, after = alerts(json_lines(rotated.read_text())), alerts(feed.records())
    assert len({alert["id"] for alert in before + after}) == 1000 and len(after) >= 500


@live
def test_the_command_inherits_none_of_the_outputs_descriptors(tmp_path):
    with Receiver() as hook:
        feed = Feed(tmp_path, hook.url)
        with feed.started("--", "sh", "-c", "ls /proc/self/fd >descriptors", name="run"):
            feed.finish()
    assert (tmp_path / "descriptors").read_text().split() == ["0", "1", "2", "3"]  # The last is ls's own.


@live
def test_alerts_stay_whole_on_a_pipe_that_the_command_shares_and_makes_non_blocking(tmp_path):
    (tmp_path / "rule.yml").write_text(MARKER_RULE)
    (tmp_path / "chatty.py").write_text(
        "import os, select, subprocess\n"
        "os.set_blocking(1, False)\n"
        "for number in range(300):\n"
        "    subprocess.run(['/bin/true', 'marker'])\n"
        "    while True:\n"
        "        try:\n"
        "            os.write(1, b'{\"type\": \"chat\"}\\n')\n"
        "            break\n"
        "        except BlockingIOError:\n"
        "            select.select([], [1], [])\n")
    command = [PICKET, "run", "--no-fold", "--rules", "rule.yml", "--state-dir", "state", "--", sys.executable,
               "chatty.py"]
    with subprocess.Popen(command, cwd=tmp_path, env=CLEAN_ENV, stdout=subprocess.PIPE) as process:
        output = b""
        while piece := os.read(process.stdout.fileno(), 3000):
            output += piece
            time.sleep(0.005)  # A slow reader, so that the pipe fills.
    types = [record["type"] for record in json_lines(output.decode())]
    assert (types.count("alert"), types.count("chat"), process.returncode) == (300, 300, 0)


def replay_command(folder, count):
    (folder / "rule.yml").write_text(RULE)
    (folder / "events").write_text("".join(json.dumps(one) + "\n" for one in events(count)))
    return [PICKET, "replay", "--no-fold", "--rules", folder / "rule.yml", "--state-dir", folder / "state",
            folder / "events"]


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_a_terminal_gets_text_and_colour_unless_that_is_unwanted(tmp_path, env, coloured):
    screen, terminal = pty.openpty()
    subprocess.run(replay_command(tmp_path, 1), stdout=terminal, env={**CLEAN_ENV, **env}, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert "HIGH" in shown and "OPENAI_API_KEY (Openai)" in shown and ("\x1b[" in shown) == coloured


def test_a_reader_that_goes_away_is_a_counted_loss_and_no_crash(tmp_path):
    with subprocess.Popen(replay_command(tmp_path, 2000), env=CLEAN_ENV, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.stdout.close()
        log = process.stderr.read()
    assert process.returncode == 1 and 1 <= log.count("Broken pipe") <= 2
