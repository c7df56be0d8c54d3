"""Drives a headless Chromium through its DevTools protocol, for tests and for bench/view.py."""

import base64
import json
import os
import select
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

TIMEOUT = 120
GRACE = 10
FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
FLAGS += [
    "--disable-component-update",
    "--disable-extensions",
    "--no-first-run",
    "--disable-lcd-text",
]
# Chromium takes the protocol on the descriptors 3 and 4. Its socket's path must be short.
START = 'unset TMPDIR; exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowUp": 38, "ArrowDown": 40}
FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Chromium:
    """One tab. `complaints` gets each uncaught exception, and each message of the browser's own."""

    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, "--remote-debugging-pipe", f"--user-data-dir={self.profile.name}"]
        self.process = subprocess.Popen(
            ["sh", "-c", START, "sh", *flags, "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self.received = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.loads = 0
        self.complaints: list[str] = []
        self.requests: list[str] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        """Chromium ends by itself once its pipe is closed, and then removes its socket."""
        with self.profile, self.process:
            assert self.process.stdin
            self.process.stdin.close()
            try:
                self.process.wait(GRACE)
            except subprocess.TimeoutExpired:
                os.killpg(self.process.pid, signal.SIGKILL)

    def _receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.received:
            is_ready = select.select([self.process.stdout], [], [], TIMEOUT)[0]
            more = os.read(self.process.stdout.fileno(), 1 << 20) if is_ready else b""
            if not more:
                raise RuntimeError("Chromium has ended, or does not answer")
            self.received += more
        text, self.received = self.received.split(b"\0", 1)
        message = json.loads(text)
        event, details = message.get("method"), message.get("params")
        self.loads += event == "Page.loadEventFired"
        if event == "Runtime.exceptionThrown" or (
            event == "Log.entryAdded" and details["entry"]["level"] == "error"
        ):
            self.complaints.append(json.dumps(details))
        if event == "Network.requestWillBeSent":
            self.requests.append(details["request"]["url"])
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self._receive()).get("id") != self.calls:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def _go(self, url: str) -> None:
        self.requests.clear()
        loads = self.loads
        self.call("Page.navigate", url=url)
        while self.loads == loads:
            self._receive()

    def open(
        self,
        path: str | Path,
        address: str = "",
        size: tuple[int, int] = (1280, 800),
        scheme: str = "light",
    ) -> None:
        """Loads the page anew. `requests` then has what else it has asked for."""
        self._go("about:blank")
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        url = Path(path).resolve().as_uri()
        self._go(url + address)
        self.requests = [other for other in self.requests if not other.startswith((url, "data:"))]

    def evaluate(self, expression: str) -> Any:
        """Waits for the value if it is a promise."""
        answer = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']} {self.complaints}")
        return answer["result"].get("value")

    def wait_for(self, selector: str, text: str = "") -> None:
        """Returns once such an element with that text is there, and is drawn."""
        self.evaluate(f"""(async () => {{
            const end = performance.now() + {TIMEOUT * 500};
            while (![...document.querySelectorAll({json.dumps(selector)})].some(
                       node => node.textContent.includes({json.dumps(text)}))) {{
                if (performance.now() > end) throw Error("it never appears");
                await new Promise(requestAnimationFrame);
            }}
            await {FRAMES};
        }})()""")

    def texts(self, selector: str) -> Any:
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{nodes}.map(node => node.textContent)")

    def _place(self, selector: str, across: float, down: float) -> Any:
        return self.evaluate(f"""(node => {{
            node.scrollIntoView({{block: "nearest"}});
            const box = node.getBoundingClientRect();
            return {{x: box.x + {across} * box.width, y: box.y + {down} * box.height}};
        }})(document.querySelector({json.dumps(selector)}))""")

    def _mouse(self, kind: str, **details: Any) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, **details)
        self.evaluate(FRAMES)

    def click(self, selector: str, across: float = 0.5, down: float = 0.5) -> None:
        """The place is given as shares of the element's width and height."""
        place = self._place(selector, across, down)
        for kind in ("mousePressed", "mouseReleased"):
            self._mouse(kind, button="left", clickCount=1, **place)

    def drag(self, selector: str, start: float, end: float) -> None:
        for kind, across in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self._mouse(kind, button="left", clickCount=1, **self._place(selector, across, 0.5))

    def press(self, *keys: str) -> None:
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            code = KEY_CODES.get(key, 0)
            for kind in ("keyDown", "keyUp"):
                details = {"key": key, "text": text, "windowsVirtualKeyCode": code}
                self.call("Input.dispatchKeyEvent", type=kind, **details)
        self.evaluate(FRAMES)

    def enter(self, selector: str, value: object) -> None:
        """Gives a field or a menu this value."""
        self.evaluate(f"""(node => {{
            node.value = {json.dumps(str(value))};
            for (const kind of ["input", "change"]) node.dispatchEvent(new Event(kind));
            return {FRAMES};
        }})(document.querySelector({json.dumps(selector)}))""")

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot", format="png")["data"])
