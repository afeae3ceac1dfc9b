"""Fetches three users at once on non-blocking sockets, by asking each in turn."""
import os
import socket
from dataclasses import dataclass


@dataclass
class Fetch:
    path: str
    sock: socket.socket
    unsent: bytes
    reply: bytes = b""


def start(path: str) -> Fetch:
    sock = socket.socket()
    sock.setblocking(False)
    sock.connect_ex((os.environ["PRACTICE_HOST"], int(os.environ["PRACTICE_PORT"])))
    return Fetch(path, sock, f"GET {path} HTTP/1.0\r\n\r\n".encode())


def step(fetch: Fetch) -> bool:
    """Make the one call that is due. Return whether the fetch is done."""
    try:
        if fetch.unsent:
            fetch.unsent = fetch.unsent[fetch.sock.send(fetch.unsent):]
        elif piece := fetch.sock.recv(4096):
            fetch.reply += piece
        else:
            return True
    except BlockingIOError:
        pass
    return False


def main() -> None:
    unfinished = [start(f"/api/users/{user}?delay={delay}")
                  for user, delay in [(1, 600), (2, 200), (3, 400)]]
    while unfinished:
        for fetch in [fetch for fetch in unfinished if step(fetch)]:
            print(f"{fetch.path}: {fetch.reply.splitlines()[0].decode()}")
            fetch.sock.close()
            unfinished.remove(fetch)


if __name__ == "__main__":
    main()
