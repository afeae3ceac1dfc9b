"""TLS servers that nghttpd cannot play: tls_server.py CERTIFICATE KEY KIND. Prints its port."""
import gzip
import itertools
import socket
import ssl
import struct
import sys
import threading
import time

DATA, HEADERS, RST_STREAM, SETTINGS, GOAWAY = 0, 1, 3, 4, 7
END_STREAM, END_HEADERS, ACK = 1, 4, 1
STATUS_200 = b'\x88'
# Headers in HPACK, and the start of a body that they show to be unfinished.
UNFINISHED = {'sized': (b'\x0f\x0d\x019', b'half'),
              'gzip': (b'\x0f\x0b\x04gzip', gzip.compress(b'half')[:-4])}

certificate, key, kind = sys.argv[1:]
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(certificate, key)
context.set_alpn_protocols(['h2' if kind.startswith('h2') else 'http/1.1'])
together = threading.Barrier(8 if kind == 'together' else 1)


def frame(frame_type: int, flags: int, stream: int, payload: bytes = b'') -> bytes:
    return struct.pack('>I', len(payload))[1:] + struct.pack('>BBI', frame_type, flags, stream) \
        + payload


def serve_http1(peer: socket.socket) -> None:
    peer.recv(65536)
    together.wait()
    peer.sendall(b'HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 2\r\n\r\nok')


def serve_twin(peer: socket.socket) -> None:
    """HTTP redirects to HTTPS on the same port, where requests are printed and link to /next."""
    if peer.recv(1, socket.MSG_PEEK) == b'G':
        target = b'https://127.0.0.1:%d%s' % (peer.getsockname()[1], peer.recv(65536).split()[1])
        peer.sendall(b'HTTP/1.0 301 Moved\r\nContent-Length: 0\r\nLocation: %s\r\n\r\n' % target)
        return
    with context.wrap_socket(peer, server_side=True) as secure:
        print(secure.recv(65536), flush=True)
        secure.sendall(b'HTTP/1.0 200 OK\r\nContent-Length: 14\r\n\r\n<a href=/next>')


def answer_http2(peer: socket.socket, stream: int, connection: int) -> bytes:
    head = frame(HEADERS, END_HEADERS, stream, STATUS_200)
    if kind == 'h2-goaway' and connection == 0:
        return frame(GOAWAY, 0, 0, bytes(8))
    if kind == 'h2-once' and stream > 1:
        return frame(DATA, 0, 0, b'stream 0 takes no data')
    if kind.startswith('h2-reset-'):
        code, _, body = kind.removeprefix('h2-reset-').partition('-')
        headers, data = UNFINISHED.get(body, (b'', b'half'))
        peer.sendall(frame(HEADERS, END_HEADERS, stream, STATUS_200 + headers)
                     + frame(DATA, 0, stream, data))
        time.sleep(0.02 if body else 0)
        return frame(RST_STREAM, 0, stream, struct.pack('>I', int(code)))
    return head + frame(DATA, END_STREAM, stream, b'ok')


def serve_http2(peer: socket.socket, connection: int) -> None:
    frames = peer.makefile('rb')
    frames.read(24)
    peer.sendall(frame(SETTINGS, 0, 0))
    while len(header := frames.read(9)) == 9:
        frames.read(int.from_bytes(header[:3], 'big'))
        frame_type, flags, stream = struct.unpack('>BBI', header[3:])
        if frame_type == GOAWAY:
            return
        if frame_type == SETTINGS and not flags:
            peer.sendall(frame(SETTINGS, ACK, 0))
        elif frame_type in (DATA, HEADERS) and flags & END_STREAM:
            peer.sendall(answer_http2(peer, stream, connection))


def serve(peer: socket.socket, connection: int) -> None:
    try:
        if kind in ('reset', 'close') and connection == 0:
            peer.recv(65536)
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER,
                            struct.pack('ii', kind == 'reset', 0))
            return
        if kind == 'twin':
            serve_twin(peer)
            return
        peer = context.wrap_socket(peer, server_side=True)
        if kind.startswith('h2'):
            serve_http2(peer, connection)
        else:
            serve_http1(peer)
    except OSError:
        pass
    finally:
        peer.close()


listener = socket.create_server(('127.0.0.1', 0))
print(listener.getsockname()[1], flush=True)
for number in itertools.count():
    threading.Thread(target=serve, args=(listener.accept()[0], number), daemon=True).start()
