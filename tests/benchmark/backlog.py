#!/usr/bin/python3
"""Drains a spooled backlog to a webhook on loopback, and prints the rate and picket's peak memory.

Memory is flat if a backlog ten times as large needs no more of it. Last, it times a replay
to one of two webhooks, with the other healthy and with it hung.
"""
import argparse
import contextlib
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


@contextlib.contextmanager
def webhook(expected, port=0):
    with http.server.ThreadingHTTPServer(("127.0.0.1", port), Webhook) as server:
        server.alerts, server.bytes, server.expected, server.done = 0, 0, expected, threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
    if server.alerts != expected:
        raise SystemExit(f"{server.alerts} of {expected} alerts arrived")


def replay(state, ports):
    outputs = [word for port in ports for word in ("--output", f"http://127.0.0.1:{port}/")]
    return subprocess.Popen([PICKET, "replay", "--no-fold", "--state-dir", state, "--drain-timeout", "0", *outputs,
                             "-"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env={})


def event_lines(count):
    return "".join(json.dumps(tool_run(number)) + "\n" for number in range(count)).encode()


def cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure_drain(count, state):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with replay(state, [port]) as filling:
            filling.stdin.write(event_lines(count))
    spool_bytes = (Path(state) / "spool.db").stat().st_size

    with webhook(count, port) as server:
        start = time.monotonic()
        with replay(state, [port]) as draining:
            server.done.wait(300)
            seconds = time.monotonic() - start
            cpu = cpu_seconds(draining)
            peak_kib = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{draining.pid}/status").read_text())[1])
    print(f"{count:>9,} alerts of {server.bytes // count:,} bytes, spool {spool_bytes / 2**20:5.0f} MiB: "
          f"{seconds:5.2f} s from start, {count / seconds:7,.0f} alerts/s, {cpu:.2f} s of CPU, "
          f"peak memory {peak_kib / 1024:.1f} MiB")


def measure_pace(count, state, other_is_hung):
    events = event_lines(count)
    with webhook(count) as server, socket.create_server(("127.0.0.1", 0)) if other_is_hung else webhook(count) as other:
        other_port = (other if other_is_hung else other.socket).getsockname()[1]
        start = time.monotonic()
        with replay(state, [server.server_port, other_port]) as replaying:
            replaying.stdin.write(events)
            replaying.stdin.flush()
            server.done.wait(300)
            seconds, cpu = time.monotonic() - start, cpu_seconds(replaying)
            if not other_is_hung:
                other.done.wait(300)
    print(f"{count:>9,} events to alerts at a webhook, the other {'hung' if other_is_hung else 'healthy'}: "
          f"{seconds:5.2f} s, {count / seconds:7,.0f} alerts/s, {cpu:.2f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alerts", type=int, default=100_000)
    count = parser.parse_args().alerts
    with tempfile.TemporaryDirectory(prefix="picket-backlog-") as folder:
        measure_drain(max(count // 10, 1), f"{folder}/small")
        measure_drain(count, f"{folder}/large")
        measure_pace(count, f"{folder}/healthy", other_is_hung=False)
        measure_pace(count, f"{folder}/hung", other_is_hung=True)


if __name__ == "__main__":
    main()
