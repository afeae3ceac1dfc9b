"""Clients of the reader's chat server, of the kinds that curl will not play."""

import contextlib
import re
import socket
import struct
from collections.abc import Iterator

from checking import Program, expect, running

HELLO = b"GET /hello HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
EVENTS = b"GET /events HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"


def post_request(message: str) -> bytes:
    body = message.encode()
    return b"POST /messages HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


def parse_events(stream: bytes) -> list[str]:
    """The messages of an event stream, as a browser reads them."""
    messages, lines = [], []
    for line in re.split(r"\r\n|\r|\n", stream.decode(errors="replace"))[:-1]:
        if line.startswith("data:"):
            lines.append(line.removeprefix("data:").removeprefix(" "))
        elif not line and lines:
            messages.append("\n".join(lines))
            lines = []
    return messages


class Client:
    def __init__(self, program: Program, port: int, small_buffer: bool) -> None:
        self.program, self.received, self.ended = program, b"", False
        self.socket = socket.socket()
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if small_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.socket.settimeout(30)
        expect(self.socket.connect_ex(("127.0.0.1", port)) == 0, "it to accept a connection")

    def send(self, data: bytes) -> None:
        """If the server has hung up, the next read says so."""
        with contextlib.suppress(OSError):
            self.socket.sendall(data)

    def read(self) -> bytes:
        """Takes in what comes within a moment, and returns all that has not been used."""
        self.socket.settimeout(0.002)
        try:
            piece = self.socket.recv(1 << 20)
            self.received += piece
            self.ended = not piece
        except ConnectionError:
            self.ended = True
        except TimeoutError:
            pass
        self.socket.settimeout(30)
        return self.received

    def has_ended(self) -> bool:
        self.read()
        return self.ended

    def read_through(self, end: bytes, expectation: str) -> bytes:
        self.program.wait_until(lambda: end in self.received or end in self.read() or self.ended,
                                expectation)
        expect(end in self.received, f"{expectation}, but the server hung up")
        taken, _, self.received = self.received.partition(end)
        return taken + end

    def expect_response(self, status: int, body: bytes = b"") -> None:
        response = self.read_through(b"\r\n\r\n" + body, f"a response of {status}")
        expect(response.startswith(b"HTTP/1.1 %d " % status),
               f"a response of {status}, but got {response[:60]!r}")

    def greet(self) -> None:
        self.send(HELLO)
        self.expect_response(200, b"Hello, world\n")

    def say(self, message: str) -> None:
        self.send(post_request(message))
        self.expect_response(204)

    def next_message(self) -> str:
        while True:
            event = self.read_through(b"\n\n", "each member to get each message")
            if messages := parse_events(event):
                return messages[0]
            expect(event.startswith(b":"), f"an event or a heartbeat, but got {event[:60]!r}")

    def expect_message(self, message: str) -> None:
        got = self.next_message()
        expect(got == message, f"the message {message[:60]!r}, but a member got {got[:60]!r}")

    def leave(self, reset: bool = False) -> None:
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        self.socket.close()


class Room:
    def __init__(self, program: Program) -> None:
        program.wait_until(lambda: "/\n" in program.output(), "it to print its URL")
        self.program, self.clients = program, list[Client]()
        self.port = int(re.findall(r"127\.0\.0\.1:(\d+)/", program.output())[0])
        self.url = f"http://127.0.0.1:{self.port}"

    def connect(self, request: bytes = b"", small_buffer: bool = False) -> Client:
        self.clients.append(Client(self.program, self.port, small_buffer))
        self.clients[-1].send(request)
        return self.clients[-1]

    def join(self, small_buffer: bool = False) -> Client:
        member = self.connect(EVENTS, small_buffer)
        member.expect_response(200)
        return member


@contextlib.contextmanager
def open_room(timeout: float = 1000, descriptors: int = 0) -> Iterator[Room]:
    """It ends with Ctrl-C, while every client that has not left is still connected."""
    with running("--timeout", timeout, 0, descriptors=descriptors) as program:
        room = Room(program)
        yield room
        program.interrupt()
        for client in room.clients:
            client.socket.close()
