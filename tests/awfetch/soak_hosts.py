"""Hosts that refuse or fail, on real sockets and with awfetch's defaults: soak_hosts.py BUILD.

The runs mostly sleep, so they go side by side. Every server is on loopback."""

import asyncio
import json
import random
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

AWFETCH = Path(sys.argv[1]).resolve() / "awfetch"
DROP = "drop"


@dataclass
class Host:
    """A failure is a status, with any headers on further lines, or DROP."""

    name: str
    urls: int = 3000
    failure: str = "503"
    dead: Collection[int] = ()
    slow: float = 0  # seconds that a dead URL takes
    once: bool = False  # a dead URL fails only once
    outage: tuple[int, float] = (0, 0)  # after so many good responses, for so many seconds
    limit: int = 0  # requests in each second
    crawl: bool = False
    served: int = 0
    refused: int = 0
    outage_ends: float = 0
    last_served: float = 0
    second: tuple[int, int] = (0, 0)
    seen: set[int] = field(default_factory=set)

    def is_refusing(self) -> bool:
        now = time.monotonic()
        if not self.outage_ends and self.served >= self.outage[0]:
            self.outage_ends = now + self.outage[1]
        self.second = int(now), self.second[1] + 1 if self.second[0] == int(now) else 1
        return now < self.outage_ends or 0 < self.limit < self.second[1]

    async def answer(self, path: str) -> tuple[str, str]:
        if self.is_refusing():
            self.refused += 1
            return self.failure, ""
        if not path.isdigit():
            return "404", ""
        number = int(path)
        if number in self.dead and not (self.once and number in self.seen):
            self.seen.add(number)
            await asyncio.sleep(self.slow)
            return self.failure, ""
        await asyncio.sleep(0.01)
        self.served += 1
        self.last_served = time.monotonic()
        links = range(2 * number + 1, min(2 * number + 3, self.urls))
        return "200\r\nContent-Type: text/html", "".join(f"<a href={n}></a>" for n in links)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                request = await reader.readuntil(b"\r\n\r\n")
                head, body = await self.answer(request.split()[1][1:].decode())
                if head == DROP:
                    break
                writer.write(f"HTTP/1.1 {head[:3]} X{head[3:]}\r\n"
                             f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        writer.close()

    async def prove(self) -> bool:
        async with await asyncio.start_server(self.serve, "127.0.0.1", 0) as server:
            site = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            began = time.monotonic()
            process = await asyncio.create_subprocess_exec(
                AWFETCH, "--quiet", "--json", "-i", "-", *["--crawl"] * self.crawl,
                stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL)
            urls = "".join(f"{site}/{n}\n" for n in range(1 if self.crawl else self.urls))
            out, _ = await process.communicate(urls.encode())
        ok = sum(json.loads(line)["ok"] for line in out.splitlines())
        good = self.urls - (0 if self.once else len(self.dead))
        print(f"  {self.name}: {ok} of {good} in {self.last_served - began:.1f} s, "
              f"{self.refused} refused; the end at {time.monotonic() - began:.1f} s", flush=True)
        return ok == good and (self.limit > 0 or self.refused < 60)


def some(share: float) -> set[int]:
    return set(random.Random(1).sample(range(3000), int(3000 * share)))


LATER = "503\r\nRetry-After: 120"
HOSTS = [
    Host("healthy"),
    Host("5% say to come back later", failure=LATER, dead=some(0.05)),
    Host("ten in a row say so", failure=LATER, dead=range(1000, 1010)),
    *(Host(f"25% say {code}", failure=code, dead=some(0.25)) for code in ("429", "503")),
    *(Host(f"{how} for 10 s", failure=how, outage=(1000, 10)) for how in ("502", "503", DROP)),
    Host("down for the first 7 s", outage=(0, 7)),
    Host("down for 55 s", outage=(1000, 55)),
    Host("a crawl, down for 10 s", outage=(200, 10), crawl=True),
    Host("a crawl, down for the first 7 s", 500, outage=(0, 7), crawl=True),
    Host("slow 504s at each end", 340, "504", [*range(20), *range(320, 340)], slow=2),
    *(Host(f"{code}, once", 20, code, [7], once=True) for code in "408 520 521 522 524".split()),
    Host("50 a second, by 503", 1000, limit=50),
    Host("50 a second, and 10% dead", 1000, "429", range(0, 1000, 10), limit=50),
    Host("5 a second", 150, "429\r\nRetry-After: 1", limit=5),
    Host("a short list, refused for 10 s", 9, outage=(6, 10)),
]


async def main() -> None:
    results = await asyncio.gather(*(host.prove() for host in HOSTS))
    if failed := [host.name for host, passed in zip(HOSTS, results) if not passed]:
        sys.exit(f"FAILED: {'; '.join(failed)}")


if __name__ == "__main__":
    asyncio.run(main())
