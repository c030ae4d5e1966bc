"""One tab of Chromium or Firefox, behind the few commands that the tests of pages need.

Playwright drives Chromium. Its driver for a stock Firefox sends commands that Debian's does not
know, so that one is driven by WebDriver BiDi, which it speaks itself.
"""

import base64
import json
import os
import re
import subprocess
from contextlib import contextmanager
from itertools import count
from threading import Thread

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

# Runs before each page. It records faults, accepted requests and the labels of the last picture.
# The page's own waits are cut short, but for that after a click while `doubling` is set: a busy
# machine must not pull a double click apart.
PRELOAD = """() => {
  const note = (key, value) => sessionStorage.setItem(key, JSON.stringify([...noted(key), value]));
  window.noted = (key) => JSON.parse(sessionStorage.getItem(key) ?? "[]");
  addEventListener("error", (event) => note("faults", event.message));
  addEventListener("unhandledrejection", (event) => note("faults", `${event.reason}`));
  addEventListener("securitypolicyviolation", (event) => note("faults", event.blockedURI));

  const [wait, send] = [setTimeout.bind(window), fetch.bind(window)];
  window.setTimeout = (act, ms) =>
    wait(act, {500: window.doubling ? 6e4 : 30, 2000: 400}[ms] ?? ms);
  window.fetch = async (url, request) => {
    const response = await send(url, request);
    if (request.body && window.cutOff) throw new Error((window.cutOff = false));
    if (request.body && response.ok) note("acknowledged", JSON.parse(request.body));
    return response;
  };

  const pen = CanvasRenderingContext2D.prototype, { fillRect, roundRect, fillText, arc } = pen;
  const watch = (real, act) => function (...given) { act(...given); real.apply(this, given); };
  pen.fillRect = watch(fillRect, () => ([window.labels, window.dots] = [[], []]));
  pen.roundRect = watch(roundRect, (...box) => labels.push({ box: box.slice(0, 4) }));
  pen.fillText = watch(fillText, (text) => labels.length && (labels.at(-1).text ??= text));
  pen.arc = watch(arc, (x, y, radius) => radius === 2 && dots.push([x, y]));

  window.$ = (selector) => document.querySelector(selector);
  window.visible = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  window.button = (name) =>
    visible("button").find((each) => (each.ariaLabel || each.innerText).startsWith(name));
  window.until = async (test) => {
    for (const began = Date.now(); Date.now() - began < 3e4; ) {
      if (test()) return true;
      await new Promise((resume) => wait(resume, 15));
    }
    return false;
  };
}"""


class Page:
    """What is the same in both browsers."""

    def until(self, condition):
        assert self.js(f"until(() => {condition})"), (condition, self.js("document.body.innerText"))

    def shows(self, text):
        self.until(f"document.body.innerText.includes({json.dumps(text)})")

    def text(self, selector):
        return self.js(f"$({json.dumps(selector)}).innerText")

    def middle_of(self, name):
        """Wait until the button of this name can be clicked, and return where it is."""
        found = f"button({json.dumps(name)})"
        self.until(f"{found} && !{found}.disabled && !$('.settling')")
        self.js(f"{found}.scrollIntoView({{block: 'nearest'}})")
        box = self.js(f"{found}.getBoundingClientRect().toJSON()")
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def click(self, name):
        self.mouse(*self.middle_of(name))


class Chromium(Page):
    def __init__(self, page):
        self._page = page
        page.add_init_script(f"({PRELOAD})()")
        self.goto, self.reload, self.back = page.goto, page.reload, page.go_back
        self.js, self.mouse, self.type = page.evaluate, page.mouse.click, page.keyboard.type
        self.screenshot = page.screenshot

    def resize(self, width, height):
        self._page.set_viewport_size({"width": width, "height": height})

    def keys(self, *keys):
        for key in keys:
            self._page.keyboard.press(key)

    def count(self, role, name):
        return self._page.get_by_role(role, name=name, exact=True).count()

    def secure_cookies(self):
        return sum(cookie["secure"] for cookie in self._page.context.cookies())


class Firefox(Page):
    KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Escape": "\ue00c"}
    KEYS |= {"ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014"}

    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)
        self._call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self._call("script.addPreloadScript", functionDeclaration=PRELOAD)
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(timeout=120))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def _in_tab(self, command, **params):
        return self._call(f"browsingContext.{command}", context=self._tab, **params)

    def _input(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._tab, actions=[source])

    def goto(self, url):
        self._in_tab("navigate", url=url, wait="complete")

    def reload(self):
        self._in_tab("reload", wait="complete")

    def back(self):
        self._in_tab("traverseHistory", delta=-1)

    def js(self, expression):
        found = self._call(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self._tab},
            awaitPromise=True,
        )
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def mouse(self, x, y):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._input("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def keys(self, *keys):
        values = [self.KEYS.get(key, key) for key in keys]
        self._input("key", [{"type": t, "value": v} for v in values for t in ("keyDown", "keyUp")])

    def type(self, text):
        self.keys(*text)

    def resize(self, width, height):
        self._in_tab("setViewport", viewport={"width": width, "height": height})

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self._in_tab("captureScreenshot")["data"]))

    def count(self, role, name):
        """Count the nodes of Firefox's own accessibility tree, which a screen reader is given."""
        locator = {"type": "accessibility", "value": {"role": role, "name": name}}
        return len(self._in_tab("locateNodes", locator=locator)["nodes"])

    def secure_cookies(self):
        return len(self._call("storage.getCookies", filter={"secure": True})["cookies"])


@contextmanager
def chromium(path):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield Chromium(browser.new_page(reduced_motion="reduce", ignore_https_errors=True))
        browser.close()


# Few processes and few frames, since those are most of the cost.
_PREFERENCES = {
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.processCount": 1,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "layout.frame_rate": 20,
    "ui.prefersReducedMotion": 1,
    "ui.caretBlinkTime": 0,
    "network.proxy.type": 0,
}


@contextmanager
def firefox(path, profile):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    # With this variable Firefox makes no connection beyond the machine.
    env = os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            url = next(found[0] for x in process.stderr if (found := re.search(r"ws://\S+", x)))
            Thread(target=process.stderr.read, daemon=True).start()  # or the pipe would fill
            with connect(f"{url}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()
