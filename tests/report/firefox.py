"""Just enough of WebDriver BiDi to use a page in the system's Firefox, which Playwright cannot drive."""

import json
import subprocess
import time
from contextlib import contextmanager

import websocket


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def command(self, name, **params):
        return self.send(f"browsingContext.{name}", context=self.context, **params)

    def open(self, address, width, height):
        self.command("setViewport", viewport={"width": width, "height": height})
        self.command("navigate", url="about:blank", wait="complete")
        self.command("navigate", url=address, wait="complete")

    def evaluate(self, expression):
        target, expression = {"context": self.context}, f"JSON.stringify(({expression}) ?? null)"
        answer = self.send("script.evaluate", expression=expression, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def wait_for(self, condition):
        for _ in range(400):
            if self.evaluate(f"Boolean({condition})"):
                return
            time.sleep(0.05)
        raise TimeoutError(condition)

    def _perform(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])

    def click(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{element}.getClientRects()[0]")
        move = {
            "type": "pointerMove",
            "x": int(box["x"] + box["width"] / 2),
            "y": int(box["y"] + box["height"] / 2),
        }
        self._perform("pointer", [move, *({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))])

    def type(self, keys):
        self._perform("key", [{"type": f"key{way}", "value": key} for key in keys for way in ("Down", "Up")])


@contextmanager
def started(program, profile):
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        announcement, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + 120
        while not (announcement.exists() and announcement.read_text().rstrip().endswith("}")):
            assert process.poll() is None, "Firefox ended before it could be driven"
            assert time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(announcement.read_text()))
        yield Firefox(
            websocket.create_connection(address, timeout=60, suppress_origin=True, http_no_proxy=["*"])
        )
    finally:
        process.terminate()
        process.wait()
