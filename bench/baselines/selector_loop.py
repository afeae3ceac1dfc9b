"""Stage 03 in Python: non-blocking sockets, and a loop on the system's best selector."""

import selectors
import socket
from dataclasses import dataclass

from batch import Batch, Result
from wire import parse, prepare


@dataclass(slots=True)
class Transfer:
    number: int
    connection: socket.socket
    unsent: bytes
    reply: bytes = b""


def advance(transfer: Transfer) -> Result | None:
    """Do what the socket is ready for. Return the result once there is one."""
    try:
        if transfer.unsent:
            transfer.unsent = transfer.unsent[transfer.connection.send(transfer.unsent):]
            if not transfer.unsent:
                selector.modify(transfer.connection, selectors.EVENT_READ, transfer)
        elif chunk := transfer.connection.recv(65536):
            transfer.reply += chunk
        else:
            return parse(transfer.number, transfer.reply)
    except OSError as error:
        return Result(transfer.number, error=repr(error))
    return None


batch = Batch()
selector = selectors.DefaultSelector()
for number, url in enumerate(batch.urls):
    address, request = prepare(url)
    connection = socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
    connection.connect_ex(address)
    selector.register(connection, selectors.EVENT_WRITE, Transfer(number, connection, request))

# region: loop
while selector.get_map() and (ready := selector.select(batch.timeout)):
    for key, _ in ready:
        if result := advance(key.data):
            selector.unregister(key.fileobj)
            key.data.connection.close()
            batch.report(result)
# endregion
for key in selector.get_map().values():
    batch.report(Result(key.data.number, error="timed out"))
batch.finish()
