"""Fetches one user with asyncio's lower layer: a loop, callbacks and a future, and no await."""
import asyncio
import os
import socket


def fetch(loop: asyncio.AbstractEventLoop, path: str) -> asyncio.Future[bytes]:
    future: asyncio.Future[bytes] = loop.create_future()
    pieces: list[bytes] = []
    sock = socket.socket()

    def on_readable() -> None:
        piece = sock.recv(4096)
        pieces.append(piece)
        if not piece:
            loop.remove_reader(sock)
            sock.close()
            future.set_result(b"".join(pieces))

    def on_connected() -> None:
        loop.remove_writer(sock)
        sock.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        loop.add_reader(sock, on_readable)

    sock.setblocking(False)
    sock.connect_ex((os.environ["PRACTICE_HOST"], int(os.environ["PRACTICE_PORT"])))
    loop.add_writer(sock, on_connected)
    return future


def main() -> None:
    loop = asyncio.new_event_loop()
    deadline = loop.call_later(10, loop.stop)
    reply = fetch(loop, "/api/users/1")
    reply.add_done_callback(lambda _: deadline.cancel())
    print(loop.run_until_complete(reply).splitlines()[0].decode())
    loop.close()


if __name__ == "__main__":
    main()
