"""Drives headless Chromium through its DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path

PATIENCE = 120


class Browser:
    def __init__(self, folder):
        (its_input, self.output), (self.input, its_output) = os.pipe(), os.pipe()
        # Chromium's sandbox does not start for root or in most containers, and it opens only the test's own pages.
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", f"--user-data-dir={folder}",
                 "about:blank"]  # fmt: skip
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec 100<&{its_input} 101>&{its_output}; exec chromium "$@" 3<&100 4>&101', "-", *flags],
            pass_fds=(its_input, its_output), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
        )  # fmt: skip
        os.close(its_input)
        os.close(its_output)
        self.pending, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1000, 600)

    def close(self):
        os.close(self.output)
        self.process.terminate()
        self.process.wait(PATIENCE)
        os.close(self.input)

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.input], [], [], PATIENCE)[0], "Chromium does not answer"
            more = os.read(self.input, 1 << 20)
            assert more, "Chromium ended"
            self.pending += more
        message, _, self.pending = self.pending.partition(b"\0")
        return json.loads(message)

    def call(self, method, **parameters):
        self.calls += 1
        os.write(
            self.output,
            json.dumps({"id": self.calls, "method": method, "params": parameters, **self.session}).encode() + b"\0",
        )
        while (message := self.receive()).get("id") != self.calls:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def settle(self):
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def open(self, path):
        self.load("Page.navigate", url=Path(path).resolve().as_uri())

    def reload(self):
        self.load("Page.reload")

    def load(self, method, **parameters):
        self.evaluate("0")
        self.events.clear()
        self.call(method, **parameters)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())
        self.settle()

    def resize(self, width, height, scale=1):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=False
        )
        self.settle()

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).innerText")

    def move(self, x, y):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x, y):
        self.move(x, y)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def drag(self, start, end, y):
        for kind, x in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", buttons=1, clickCount=1)

    def bounds(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")

    def press(self, selector):
        bounds = self.bounds(selector)
        self.click(bounds["x"] + bounds["width"] / 2, bounds["y"] + bounds["height"] / 2)

    def key(self, key):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def options(self, selector):
        return self.evaluate(f"[...document.querySelector({selector!r}).options].map((option) => option.text)")

    def choose(self, selector, start):
        index = next(at for at, text in enumerate(self.options(selector)) if text.strip().startswith(start))
        self.evaluate(f"{{ const list = document.querySelector({selector!r}); list.selectedIndex = {index};"
                      "list.dispatchEvent(new Event('change')); }")  # fmt: skip

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
