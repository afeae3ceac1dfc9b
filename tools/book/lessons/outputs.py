"""Decide whether the output shown in a lesson is the output that a command gave."""

import re
from functools import cache

from page import Rot

ELISION = "..."
NUMBER = r"\d+(?:[.,]\d+)*"
ALWAYS_VARIES = "|".join([
    rf"\b(?:\d+m)?{NUMBER} ?(?:[mµun]?s|seconds?)\b",
    r'(?<="seconds":) ?[-+.e\d]+',
    r"(?<=127\.0\.0\.1:)\d+|(?<=localhost:)\d+|(?<=htons\()\d+",  # Ports.
    r"\btv_[nu]?sec=\d+",
    r"(?<=\.[chS]:)\d+",  # Line numbers in a backtrace.
    r"\b0x[0-9a-f]{5,}\b",
    r"(?:(?<=pid )|(?<=process )|(?<=LWP )) *\d+|(?<===)\d+(?===)",
])


def pattern_of(options: dict[str, str], name: str) -> re.Pattern[str]:
    try:
        return re.compile(options[name])
    except re.error as error:
        raise Rot(f"{name}= is not a regular expression: {error}") from error


def matches(shown: list[str], actual: list[str], options: dict[str, str]) -> bool:
    patterns = [pattern_of(options, "vary")] if "vary" in options else []
    patterns.append(re.compile(ALWAYS_VARIES))
    if "numbers" in options:
        patterns.append(re.compile(NUMBER))
    ignored = pattern_of(options, "ignore") if "ignore" in options else None

    def steady(lines: list[str]) -> list[str]:
        if ignored:
            lines = [line for line in lines if not ignored.search(line)]
        for pattern in patterns:
            lines = [pattern.sub(" \0 ", line) for line in lines]
        # A wider number moves the padding around it.
        return [" ".join(line.split()) for line in lines if line.strip()]

    compare = in_any_order if "unordered" in options else in_order
    return compare(steady(shown), steady(actual))


@cache
def line_pattern(shown: str) -> re.Pattern[str]:
    return re.compile(".*".join(re.escape(part.strip()) for part in shown.split(ELISION)))


def in_order(shown: list[str], actual: list[str]) -> bool:
    reached = {0}  # Each number of actual lines that the lines so far can account for.
    for line in shown:
        if line == ELISION and reached:
            reached = set(range(min(reached), len(actual) + 1))
        else:
            reached = {count + 1 for count in reached
                       if count < len(actual) and line_pattern(line).fullmatch(actual[count])}
    return len(actual) in reached


def in_any_order(shown: list[str], actual: list[str]) -> bool:
    wanted = [line_pattern(line) for line in shown if line != ELISION]
    if ELISION not in shown and len(wanted) != len(actual):
        return False
    holders: dict[int, re.Pattern[str]] = {}

    def claim(pattern: re.Pattern[str], tried: set[int]) -> bool:
        """Find the pattern a line of its own, moving an earlier claim elsewhere if need be."""
        for number, line in enumerate(actual):
            if number not in tried and pattern.fullmatch(line):
                tried.add(number)
                if number not in holders or claim(holders[number], tried):
                    holders[number] = pattern
                    return True
        return False

    return all(claim(pattern, set()) for pattern in wanted)


def shorten(lines: list[str], head: int, tail: int) -> list[str]:
    if not 0 < head + tail < len(lines) - 1:
        return lines
    return [*lines[:head], ELISION, *lines[len(lines) - tail:]]
