#!/usr/bin/python3
"""Drains a spooled backlog to a webhook on loopback, and prints the rate and picket's peak memory.

Memory is flat if a backlog ten times as large needs no more of it.
"""
import argparse
import http.server
import json
import os
import re
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

PICKET = Path(os.environ.get("PICKET_BUILD", Path(__file__).resolve().parents[2] / "build")).resolve() / "picket"
SECRETS = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "LETTA_PG_URI"]


def tool_run(number):
    """An event on which the shipped pack raises one secret_inheritance alert."""
    script = f"/home/letta/.letta/tool_execution_dir/tmp{number:08x}.py"
    return {
        "event_id": f"e{number}", "event_type": "execute_process", "time": "2026-03-01T12:00:00Z", "hostname": "web-1",
        "pid": number + 2, "process_guid": f"{number:032x}", "exe": "/usr/bin/python3.11", "argv": ["python3", script],
        "command": f"python3 {script}", "cwd": "/app", "uid": 1000, "user": "letta", "parent_pid": 1,
        "parent_exe": "/usr/bin/python3.11", "parent_command": "python3 /app/.venv/bin/letta server",
        "agent": "letta", "agent_role": "tool", "tool_entry": True, "tool_call_id": f"t{number}", "secrets": SECRETS,
        "secret_details": [{"name": name, "provider": "Example", "fingerprint": f"{index:016x}", "key_id": "0a1b2c3d"}
                           for index, name in enumerate(SECRETS)]}


class Webhook(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.alerts += body.count(b'"type":"alert"')
        self.server.bytes += len(body)
        self.send_response(204)
        self.end_headers()
        if self.server.alerts >= self.server.expected:
            self.server.done.set()

    def log_message(self, *_):
        pass


def replay(state, port, drain):
    return subprocess.Popen([PICKET, "replay", "--no-fold", "--state-dir", state, "--drain-timeout", drain,
                             "--output", f"http://127.0.0.1:{port}/", "-"],
                            stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env={})


def measure(count, state):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with replay(state, port, "0") as filling:
            filling.stdin.writelines(json.dumps(tool_run(number)) + "\n" for number in range(count))
    spool_bytes = (Path(state) / "spool.db").stat().st_size

    with http.server.ThreadingHTTPServer(("127.0.0.1", port), Webhook) as server:
        server.alerts, server.bytes, server.expected, server.done = 0, 0, count, threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        start = time.monotonic()
        with replay(state, port, "10s") as draining:
            server.done.wait(300)
            seconds = time.monotonic() - start
            peak_kib = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{draining.pid}/status").read_text())[1])
        server.shutdown()
    if server.alerts != count or draining.returncode != 0:
        raise SystemExit(f"{server.alerts} of {count} alerts arrived; picket ended with {draining.returncode}")
    print(f"{count:>9,} alerts of {server.bytes // count:,} bytes, spool {spool_bytes / 2**20:5.0f} MiB: "
          f"{seconds:5.2f} s from start, {count / seconds:7,.0f} alerts/s, peak memory {peak_kib / 1024:.1f} MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alerts", type=int, default=100_000)
    count = parser.parse_args().alerts
    for size in max(count // 10, 1), count:
        with tempfile.TemporaryDirectory(prefix="picket-backlog-") as state:
            measure(size, state)


if __name__ == "__main__":
    main()
