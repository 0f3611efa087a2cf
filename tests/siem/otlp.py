"""A loopback receiver of OTLP logs, which leaves all parsing to OTLP's official Python classes."""
import collections
import json
import subprocess
import threading
from pathlib import Path

import conda
from conftest import CLEAN_ENV
from receivers import Receiver

Log = collections.namedtuple("Log", "resource scope fields attributes body")


class Codec:
    def __init__(self):
        python = conda.install("otlp", "opentelemetry-proto") / "python"
        self.process = subprocess.Popen([python, "-I", Path(__file__).with_name("otlp_codec.py")], env=CLEAN_ENV,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.lock = threading.Lock()
        self.response()  # Waits for its imports.

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def ask(self, **job):
        with self.lock:
            print(json.dumps(job), file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())

    def logs(self, request):
        return [Log(attributes(of_resource["resource"]), of_scope["scope"], record, attributes(record),
                    json.loads(record["body"]["stringValue"]))
                for of_resource in self.ask(request=request.hex()).get("resourceLogs", [])
                for of_scope in of_resource["scopeLogs"] for record in of_scope["logRecords"]]

    def response(self, **fields):
        return bytes.fromhex(self.ask(response=fields))


def attributes(owner):
    return {pair["key"]: pair["value"]["stringValue"] for pair in owner["attributes"]}


def bodies(logs):
    return [log.body for log in logs]


class OtlpReceiver(Receiver):
    """Its records are `Log`s."""

    def __init__(self, codec, answer=lambda request: (200, b""), **options):
        self.decode = codec.logs
        super().__init__(answer, **options)
        self.url = "otlp+" + self.url
