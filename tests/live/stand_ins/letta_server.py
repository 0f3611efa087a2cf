"""Runs tools the way that Letta's local sandbox does: letta server [--worker] [--runs N] TOOL_SOURCE"""
import argparse
import importlib.metadata
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = """import pickle
import hashlib, json, os, struct, sys
agent_state = pickle.loads({state!r})
client_key = None
if os.getenv('LETTA_API_KEY'):
    client_key = os.getenv('LETTA_API_KEY')

"""
END = """
outcome = {{"results": str(run()), "agent_state": agent_state}}
outcome_pkl = {encoder}
marker = b"stand-in-marker:"
length = struct.pack('>I', len(outcome_pkl))
checksum = hashlib.md5(outcome_pkl).hexdigest().encode('ascii')
sys.stdout.buffer.write(marker + length + checksum + outcome_pkl)
sys.stdout.buffer.flush()
"""
HEAD_BYTES = 16 + 4 + 32


def run_tool(source):
    site = [str(path) for path in Path(__file__).parent.parent.glob("lib/*/site-packages")]
    fixed = next(importlib.metadata.distributions(path=site)).version != "0.16.7"
    folder = Path.home() / ".letta/tool_execution_dir"
    folder.mkdir(parents=True, exist_ok=True)
    encoder = "json.dumps(outcome).encode()" if fixed else "pickle.dumps(outcome)"
    with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".py") as script:
        script.write(TOP.format(state=pickle.dumps({"id": 1})) + source + END.format(encoder=encoder))
        script.flush()
        env = {**os.environ, "ANTHROPIC_API_KEY": "", "LETTA_TOOL_ID": "tool-1"}
        answer = subprocess.run([sys.executable, script.name], env=env, stdout=subprocess.PIPE, check=True).stdout
    print((json if fixed else pickle).loads(answer[HEAD_BYTES:])["results"], flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("command")
    parser.add_argument("--worker")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--wait", action="store_true")
    parser.add_argument("source", type=Path)
    options = parser.parse_args()
    if options.wait:
        print("listening", flush=True)
        sys.stdin.readline()
    for _ in range(options.runs):
        if options.worker:
            worker = multiprocessing.get_context(options.worker).Process(
                target=run_tool, args=(options.source.read_text(),))
            worker.start()
            worker.join()
        else:
            run_tool(options.source.read_text())
