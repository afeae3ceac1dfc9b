"""The log of system calls that calls.c writes and plays back."""

import errno
from dataclasses import dataclass
from itertools import groupby

NAMES = ("socket", "fcntl", "connect", "getsockopt", "send", "recv", "select", "close")
SET_BITS = 8


@dataclass
class Call:
    name: str
    fd: int
    request: int
    start: int  # In microseconds.
    end: int
    result: int
    error: int
    stored: bytes
    folded: int = 0  # How many calls, all EAGAIN, were left out after this one.

    @staticmethod
    def parse(line: str) -> "Call":
        line, _, folded = line.partition(" +")
        name, *numbers, stored = line.split()
        fd, request, start, end, result, error = map(int, numbers)
        return Call(name, fd, request, start, end, result, error, bytes.fromhex(stored[1:]),
                    int(folded or 0))

    def line(self, with_folded: bool = True) -> str:
        return (f"{self.name} {self.fd} {self.request} {self.start} {self.end} {self.result} "
                f"{self.error} x{self.stored.hex()}"
                + (f" +{self.folded}" if self.folded and with_folded else ""))


def descriptor_sets(bits: int) -> list[list[int]]:
    """The read set and the write set."""
    return [[fd for fd in range(SET_BITS) if bits >> (shift + fd) & 1] for shift in (0, SET_BITS)]


def fold(calls: list[Call]) -> list[Call]:
    """Keep one round of each run of EAGAINs, and count the rest.

    Only whole rounds go, and those change nothing, so the program cannot tell that they are gone.
    """
    kept = []
    for spinning, group in groupby(calls, lambda call: call.error == errno.EAGAIN):
        run = list(group)
        if spinning:
            per_round = len({call.fd for call in run})
            folded = (len(run) // per_round - 1) * per_round
            run[per_round - 1].folded = folded
            del run[per_round:per_round + folded]
        kept += run
    return kept
