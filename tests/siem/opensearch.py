"""A real OpenSearch on loopback, with its data in a scratch folder."""
import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from conftest import CLEAN_ENV, wait_for
from feed import free_port

NOBODY = 65534


class OpenSearch:
    def __init__(self, scratch):
        installed = subprocess.run([Path(__file__).with_name("install-opensearch")], capture_output=True, text=True)
        if installed.returncode != 0:
            pytest.skip(f"no OpenSearch: {installed.stderr[-500:]}")
        self.prefix = Path(installed.stdout.strip())
        self.scratch = scratch
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        self.write_configuration()

    def write_configuration(self):
        config = self.scratch / "config"
        shutil.copytree(self.prefix / "libexec/opensearch/config", config)
        options = [line for line in (config / "jvm.options").read_text().split("\n") if "logs/" not in line]
        (config / "jvm.options").write_text("\n".join(options))
        (config / "opensearch.yml").write_text(json.dumps({
            "discovery.type": "single-node", "network.host": "127.0.0.1", "http.port": self.port,
            "transport.port": free_port(), "path.data": f"{self.scratch}/data", "path.logs": f"{self.scratch}/logs",
            "cluster.routing.allocation.disk.threshold_enabled": False}))
        if self.user:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.scratch], check=True)

    def start(self):
        # The server lives too briefly for the optimising compiler to pay.
        env = {**CLEAN_ENV, "OPENSEARCH_PATH_CONF": f"{self.scratch}/config", "OPENSEARCH_TMPDIR": str(self.scratch),
               "OPENSEARCH_JAVA_HOME": f"{self.prefix}/lib/jvm",
               "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"}
        with open(self.scratch / "console", "a") as console:
            self.process = subprocess.Popen([self.prefix / "libexec/opensearch/bin/opensearch"], env=env,
                                            cwd=self.scratch, stdout=console, stderr=console, **self.user)

    def ready(self):
        assert self.process.poll() is None, (self.scratch / "console").read_text()[-3000:]
        try:
            return self.ask("GET", "/_cluster/health")["status"] != "red"
        except (OSError, AssertionError):
            return False

    def wait_until_ready(self):
        wait_for(self.ready, seconds=300, step=0.3)

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(120)

    def ask(self, method, path, body=None):
        request = urllib.request.Request(self.url + path, method=method, data=body and json.dumps(body).encode(),
                                         headers={"Content-Type": "application/json"})
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode()) from error

    def search(self, index, query):
        self.ask("POST", f"/{index}/_refresh")
        return self.ask("POST", f"/{index}/_search", query)

    def documents(self, index, record_type, fields=True):
        query = {"size": 5000, "query": {"term": {"picket.type": record_type}}, "sort": ["event.id"], "_source": fields}
        hits = []
        while page := self.search(index, query)["hits"]["hits"]:
            hits += page
            query["search_after"] = page[-1]["sort"]
        return [hit["_source"] for hit in hits]
