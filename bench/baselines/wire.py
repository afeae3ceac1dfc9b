"""Just enough HTTP for the baselines on bare sockets: one request, read until the close."""

from urllib.parse import urlsplit

from batch import Result


def prepare(url: str) -> tuple[tuple[str, int], bytes]:
    """Return where to connect and what to send."""
    parts = urlsplit(url)
    request = (f"GET {parts.path}?{parts.query} HTTP/1.1\r\nHost: {parts.netloc}\r\n"
               "User-Agent: baseline\r\nConnection: close\r\n\r\n")
    return (parts.hostname or "", parts.port or 80), request.encode()


def parse(number: int, reply: bytes) -> Result:
    head, _, body = reply.partition(b"\r\n\r\n")
    if not head.startswith(b"HTTP/1."):
        return Result(number, error="no reply")
    whole = b"\r\ncontent-length: %d\r\n" % len(body) in head.lower() + b"\r\n"
    return Result(number, int(head[9:12]), len(body), None if whole else "the body was cut")
