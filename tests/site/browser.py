"""Headless Chromium and Firefox, and a server on loopback for the built site."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService
from selenium.webdriver.support.wait import WebDriverWait

SITE = Path(os.environ.get("BUILD", "build"), "site")
PHONE, DESKTOP = (375, 740), (1280, 720)
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# Firefox looks up no name, and sends what is not for loopback to our own server, which refuses it.
PREFERENCES = {"network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 1,
               "network.proxy.http": "127.0.0.1", "network.proxy.ssl": "127.0.0.1",
               "network.proxy.failover_direct": False, "network.proxy.allow_bypass": False,
               "network.captive-portal-service.enabled": False,
               "network.connectivity-service.enabled": False, "services.settings.server": "data:,",
               "widget.gtk.overlay-scrollbars.enabled": True}


class Handler(SimpleHTTPRequestHandler):
    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """As GitHub Pages does, answers with the site's own 404 page."""
        page = (SITE / "404.html").read_bytes()
        self.send_response(code)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")  # Every visit is weighed as a first one.
        super().end_headers()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        Browser.served.append(Path(self.translate_path(self.path)))

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Browser:
    served: list[Path] = []  # The files that have been asked for since the page was opened.

    def __init__(self, driver: Any, port: int) -> None:
        self.driver, self.address = driver, f"http://127.0.0.1:{port}"

    def resize(self, size: tuple[int, int]) -> None:
        raise NotImplementedError

    def prefer(self, scheme: str) -> None:
        """As the reader's system would."""
        raise NotImplementedError

    def reduce_motion(self, reduce: bool) -> None:
        raise NotImplementedError

    def errors(self) -> list[str]:
        """The scripts' errors since the last call."""
        raise NotImplementedError

    def open(self, page: str, size: tuple[int, int] = DESKTOP, scheme: str = "light") -> None:
        self.resize(size)
        self.prefer(scheme)
        self.run("try { localStorage.clear(); } catch {}")
        self.driver.get("about:blank")  # Or a page that differs only in its # would not be loaded.
        self.served.clear()
        self.driver.get(f"{self.address}/{page}")

    def find(self, selector: str) -> Any:
        return self.driver.find_element("css selector", selector)

    def find_all(self, selector: str) -> Any:
        return self.driver.find_elements("css selector", selector)

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)


class Chromium(Browser):
    def __init__(self, port: int) -> None:
        options = webdriver.ChromeOptions()
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        options.ignore_local_proxy_environment_variables()
        service = ChromeService(shutil.which("chromedriver") or "chromedriver")
        super().__init__(webdriver.Chrome(service=service, options=options), port)

    def resize(self, size: tuple[int, int]) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})

    def prefer(self, scheme: str) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def reduce_motion(self, reduce: bool) -> None:
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-reduced-motion", "value": "reduce" * reduce}]})

    def errors(self) -> list[str]:
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]


class Firefox(Browser):
    """Its window cannot be as narrow as a phone, so the page is sized from the window's side."""

    def __init__(self, port: int) -> None:
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr") or "firefox"
        for flag in ("--headless", "--width=1500", "--height=1100"):
            options.add_argument(flag)
        ports = {"network.proxy.http_port": port, "network.proxy.ssl_port": port}
        for name, value in (PREFERENCES | ports).items():
            options.set_preference(name, value)
        options.ignore_local_proxy_environment_variables()
        service = FirefoxService(os.environ.get("GECKODRIVER", "geckodriver"), log_path=os.devnull,
                                 service_args=["--allow-system-access"])
        super().__init__(webdriver.Firefox(service=service, options=options), port)

    def in_window(self, script: str, *arguments: Any) -> Any:
        with self.driver.context(self.driver.CONTEXT_CHROME):
            return self.driver.execute_script(script, *arguments)

    def set(self, preference: str, value: int) -> None:
        self.in_window("Services.prefs.setIntPref(...arguments)", preference, int(value))

    def resize(self, size: tuple[int, int]) -> None:
        self.in_window("Object.assign(gBrowser.selectedBrowser.style, {width: arguments[0] + 'px',"
                       "height: arguments[1] + 'px'}); gBrowser.selectedBrowser.offsetWidth", *size)
        WebDriverWait(self.driver, 30, poll_frequency=0.01).until(
            lambda _: self.run("return [innerWidth, innerHeight]") == list(size))

    def prefer(self, scheme: str) -> None:
        self.set("layout.css.prefers-color-scheme.content-override", scheme == "light")

    def reduce_motion(self, reduce: bool) -> None:
        self.set("ui.prefersReducedMotion", reduce)

    def errors(self) -> list[str]:
        return list(self.in_window("""
            const errors = Services.console.getMessageArray().filter(message =>
                message.category === "content javascript" && !message.flags
                && message.sourceName.startsWith(arguments[0]));
            Services.console.reset();
            return errors.map(String)""", self.address))


@contextmanager
def browser(kind: type[Chromium] | type[Firefox] = Chromium) -> Iterator[Browser]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        opened = kind(server.server_port)
        with opened.driver:
            yield opened
        server.shutdown()
