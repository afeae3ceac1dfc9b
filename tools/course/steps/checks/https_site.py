"""An HTTPS server on loopback for the reader's crawler, which remembers what it was asked."""

import contextlib
import http.client
import http.server
import os
import ssl
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "text/html"})


# Given a path. None hangs up without a response.
Pages = Callable[[str], Response | None]


def page_linking_to(*links: object) -> Response:
    return Response(200, "".join(f'<a href="{link}">more</a>\n' for link in links).encode())


class Handler(http.server.BaseHTTPRequestHandler):
    server: "Site"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        response = self.server.answer(self.path, self.client_address[1])
        if not response:
            self.close_connection = True
            return
        self.send_response_only(response.status)
        length = str(len(response.body))
        for name, value in {**response.headers, "Content-Length": length}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)


class Site(http.server.ThreadingHTTPServer):
    """A request for a path in `held` is not answered until that path is released."""

    request_queue_size = 128

    def __init__(self, pages: Pages, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.pages, self.certificate = pages, folder / "certificate.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:prime256v1", "-nodes", "-subj", "/CN=127.0.0.1",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", folder / "key.pem",
                        "-out", self.certificate], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, folder / "key.pem")
        self.socket.bind(self.server_address)  # server_bind would look up a name
        self.server_activate()
        self.socket = context.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.url = f"https://127.0.0.1:{self.socket.getsockname()[1]}"
        self.requests: list[str] = []
        self.client_ports: set[int] = set()
        self.held: dict[str, threading.Event] = {}

    def hold(self, *paths: str) -> None:
        self.held.update((path, threading.Event()) for path in paths)

    def release(self, *paths: str) -> None:
        for path in paths:
            self.held[path].set()

    def answer(self, path: str, client_port: int) -> Response | None:
        if path != "/robots.txt":
            self.client_ports.add(client_port)
            self.requests.append(path)
        if path in self.held:
            self.held[path].wait()
        return self.pages(path)


@contextlib.contextmanager
def serving(pages: Pages) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder, Site(pages, Path(folder)) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()


@contextlib.contextmanager
def practice_pages() -> Iterator[Pages]:
    """Those of the practice server, which has no TLS of its own."""
    command = [Path(os.environ.get("BUILD", "build"), "practice-server"), "--",
               "sh", "-c", "echo $PRACTICE_PORT; cat"]
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as server:
        assert server.stdout
        port = int(server.stdout.readline())

        def relay(path: str) -> Response:
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
                connection.request("GET", path)
                response = connection.getresponse()
                return Response(response.status, response.read(), dict(response.getheaders()))

        yield relay
