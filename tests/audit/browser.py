"""Headless Chromium, asked over its DevTools pipe."""
import base64
import itertools
import json
import os
import shutil
import subprocess
import tempfile

import pytest

from conftest import CLEAN_ENV
from live.harness import wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--hide-scrollbars",
         "--remote-debugging-pipe", *(["--no-sandbox"] if os.geteuid() == 0 else [])]


class Browser:
    def __enter__(self):
        program = shutil.which("chromium") or pytest.skip("Chromium is not installed")
        self.home = tempfile.TemporaryDirectory(prefix="picket-chromium-", ignore_cleanup_errors=True)
        # Chromium takes commands on descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *FLAGS,
             f"--user-data-dir={self.home.name}"],
            env={**CLEAN_ENV, "HOME": self.home.name}, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ids = itertools.count(1)
        self.session = {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Network", "Log":
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        self.home.cleanup()

    def receive(self):
        message = bytearray()
        while (byte := self.process.stdout.read(1)) != b"\0":
            assert byte, "Chromium has ended"
            message += byte
        return json.loads(message)

    def call(self, method, **params):
        number = next(self.ids)
        self.process.stdin.write(json.dumps({"id": number, "method": method, "params": params, **self.session}).encode()
                                 + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != number:
            self.events.append(message)
        assert "result" in message, message
        return message["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path, width=1160):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        wait_for(lambda: self.value("document.readyState + location.href") == "complete" + path.as_uri())

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.innerText)")

    def screenshot(self, path, down_to="footer"):
        width, height = self.value(
            f"[innerWidth, document.querySelector({json.dumps(down_to)}).getBoundingClientRect().bottom + 15]")
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
        picture = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)["data"]
        path.write_bytes(base64.b64decode(picture))
