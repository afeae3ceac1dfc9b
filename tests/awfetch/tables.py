"""Prints seeded random tables as JSON Lines, each with the URLs that Python's csv reads in it."""
import csv
import io
import json
import random

PIECES = ["a", "url", "link", " ", '"', '"', "#", ",", ";", "\t", "|", "'", "\\", "é", "x.y", "\n",
          "\r\n", "http://other/"]


def make_table(rng: random.Random, separator: str) -> str:
    """Half are written by the csv module, and half by joining cells, stray quotes and all."""
    width, raw = rng.randint(2, 4), rng.random() < 0.5
    column, ending = rng.randrange(width), rng.choice(["\n", "\r\n"])
    pieces = [p for p in PIECES if not raw or (p != separator and "\n" not in p)]
    rows = [["url" if i == column else f"c{i}" for i in range(width)]]
    for number in range(rng.randint(1, 6)):
        rows.append(["".join(rng.choices(pieces, k=rng.randint(0, 4))) for _ in range(width)])
        rows[-1][column] = f"{rng.choice(['http://', ''])}h.invalid/{number}"
    if raw:
        return "".join(separator.join(row) + ending for row in rows)
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=ending,
               quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])).writerows(rows)
    return out.getvalue()


def main() -> None:
    rng = random.Random(1)
    for _ in range(3000):
        separator = rng.choice(",;\t|")
        table = make_table(rng, separator)
        reader = csv.DictReader(io.StringIO(table, newline=""), delimiter=separator)
        line, urls = 2, []
        for row in reader:
            urls.append(f"{line}:{row['url']} ")
            line = reader.line_num + 1
        # A quote that is left open swallows what follows, which has tests of its own.
        rows = list(csv.reader(io.StringIO(table + "end"), delimiter=separator))
        if rows.pop() == ["end"] and len(urls) == table.count("h.invalid") and all(
                len(row) == len(rows[0]) for row in rows):
            print(json.dumps({"table": table, "urls": "".join(urls)}))


main()
