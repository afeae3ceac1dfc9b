"""Stage 01 in Python: blocking sockets, one URL after another."""

import socket

from batch import Batch, Result
from wire import parse, prepare


# region: fetch
def fetch(number: int, url: str, timeout: float) -> Result:
    address, request = prepare(url)
    reply = b""
    try:
        with socket.create_connection(address, timeout) as connection:
            connection.sendall(request)
            while chunk := connection.recv(65536):
                reply += chunk
    except OSError as error:
        return Result(number, error=repr(error))
    return parse(number, reply)
# endregion


if __name__ == "__main__":
    batch = Batch()
    for number, url in enumerate(batch.urls):
        batch.report(fetch(number, url, batch.timeout))
    batch.finish()
