"""Drives an ordinary Firefox through WebDriver BiDi. Playwright needs a build of its own."""

import json
import subprocess
from contextlib import contextmanager
from itertools import count

from tests.support import wait_until

# With no name to look up, Firefox can reach no other host. Nor does it try.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "toolkit.telemetry.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,  # spare processes only cost time
    "ui.prefersReducedMotion": 1,
}
KEYS = {"ArrowDown": "\ue015", "ArrowRight": "\ue014", "End": "\ue010", "Space": " "}


class Page:
    """The few methods of Playwright's page that the tests of both browsers use."""

    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self.keyboard = self

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self._call("browsingContext.setViewport", context=self._context, viewport=size)

    def evaluate(self, function, argument=None):
        answer = self._call(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await (\n{function}\n)"
            f"({json.dumps(argument)}) ?? null))()",
            target={"context": self._context},
            awaitPromise=True,
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def press(self, key):
        self._act("key", [{"type": kind, "value": KEYS[key]} for kind in ("keyDown", "keyUp")])

    def click(self, selector):
        box = self.evaluate(
            "(css) => document.querySelector(css).getBoundingClientRect()", selector
        )
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv())  # no event has been subscribed to
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def open_firefox(program, profile):
    from websockets.sync.client import connect

    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([program, *flags, "about:blank"], stdout=quiet, stderr=quiet) as firefox:
        try:
            announced = profile / "WebDriverBiDiServer.json"
            wait_until(lambda: announced.exists() and announced.read_text().strip().endswith("}"))
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(announced.read_text()))
            with connect(address, proxy=None, open_timeout=None, ping_interval=None) as socket:
                yield Page(socket)
        finally:
            firefox.terminate()
