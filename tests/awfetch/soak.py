"""awfetch's slow proofs: soak.py BUILD [PROOF...]. Every server is on loopback."""

import contextlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from threading import Thread
from typing import Any

BUILD = Path(sys.argv[1]).resolve()
HERE = Path(__file__).resolve().parent
MILLION = 1_000_000


def check(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {failure}")


@contextlib.contextmanager
def server(*options: str) -> Iterator[str]:
    command = [str(BUILD / "practice-server"), "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@dataclass
class Run:
    summary: str
    cpu: float
    samples: list[tuple[float, int, int]]  # of peak MB so far, descriptors, and bytes of output


def awfetch(name: str, *arguments: str, status: int = 0, mb: int = 64, seconds: int = 120) -> Run:
    """Runs awfetch, with its records going to `out`, and kills it past either cap."""
    samples = []
    began, before = time.monotonic(), os.times()
    with open("out", "w") as out, open("err", "w") as err:
        process = subprocess.Popen([str(BUILD / "awfetch"), *arguments], stdout=out, stderr=err)
    try:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
                if peak:
                    descriptors = len(os.listdir(f"/proc/{process.pid}/fd"))
                    samples.append((int(peak[1]) * 1024 / 1e6, descriptors, os.path.getsize("out")))
                    check(samples[-1][0] <= mb, f"{name}: more than {mb} MB")
            check(time.monotonic() - began < seconds, f"{name}: more than {seconds} s")
            time.sleep(0.05)
    finally:
        process.kill()
    after = os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    summary = Path("err").read_text()
    check(process.returncode == status, f"{name}: exit status {process.returncode}\n{summary}")
    print(f"  {name}: {cpu:.1f} s CPU, {samples[-1][0] if samples else 0:.0f} MB", flush=True)
    return Run(summary, cpu, samples)


def write_list(urls: Iterable[str]) -> None:
    with open("list", "w") as file:
        file.writelines(url + "\n" for url in urls)


def records(path: str = "out") -> Iterator[Any]:
    """The whole lines of a results file."""
    with open(path) as file:
        yield from (json.loads(line) for line in file if line.endswith("\n"))


def check_one_each(count: int, path: str = "out") -> None:
    indexes = sorted(record["index"] for record in records(path))
    check(indexes == list(range(count)), f"not one record for each of {count} URLs")


def wget() -> None:
    """The same pages as wget, with the same bytes, on Python's documentation."""
    site = sorted(Path("/usr/share/doc").glob("python3.*/html"))[-1]
    with server("--root", str(site)) as url:
        subprocess.run(["wget", "-q", "-r", "-l", "inf", "-nH", "--no-proxy", "--follow-tags=a",
                        "-P", "wget", f"{url}/index.html"], check=False, timeout=300)
        broken = not (site / "whatsnew/changelog.html").exists()  # Debian compresses it
        awfetch("crawl", "--crawl", f"{url}/index.html", "--no-embeds", "--output", "pages",
                status=int(broken))
    theirs = {str(path.relative_to("wget")) for path in Path("wget").rglob("*") if path.is_file()}
    ours = {r["final_url"][len(url) + 1:]: r["file"] for r in records() if r["ok"]}
    check(len(theirs) > 400 and theirs == set(ours), f"pages differ: {theirs ^ set(ours)}")
    for page, file in ours.items():
        check(Path("pages", file).read_bytes() == Path("wget", page).read_bytes(), page)
    print(f"  both found the same {len(ours)} pages")


# A target, its share in a thousand URLs, and the `ok` and `status` that must come of it.
FAULTS = [
    *((f"bytes/1024?fail=1&fault={fault}", 12, True, 200) for fault in ("cut", "reset", "drop")),
    *((f"bytes/1024?fail=1&fail_status={code}", 4, True, 200) for code in (502, 503, 504)),
    ("bytes/1024?fail=1&fail_status=429", 1, True, 200),
    ("bytes/1024?fail=1&fault=hang", 1, True, 200),
    ("bytes/1024?fail=1&fault=drip", 1, True, 200),
    ("bytes/1024?fault=stale", 8, None, None),  # the resend may meet another old connection
    ("bytes/1024?fault=cut", 5, False, 200),
    ("bytes/1024?fault=cut&framing=chunked", 5, False, 200),
    ("bytes/1024?fault=drop", 5, False, 0),
    ("bytes/1024?fault=endless", 1, False, 200),
    ("bytes/1024?gzip=cut", 5, False, 200),
    ("redirect/11?", 2, False, 302),
    ("redirect?to=file:///none", 5, False, 302),
    ("status/404?", 7, False, 404),
    ("status/500?", 6, False, 500),
]


def faults() -> None:
    """A million requests, of which a tenth go wrong: true records, and no growth."""
    choices = [("bytes/1024?", 900, True, 200), *FAULTS]
    plan = random.Random(1).choices(choices, [choice[1] for choice in choices], k=MILLION)
    with server("--hosts", "200") as url:
        def url_of(i: int) -> str:
            return f"{url.replace('.1:', f'.{i % 200 + 1}:')}/{plan[i][0]}&n={i}"

        write_list(map(url_of, range(MILLION)))
        run = awfetch("a million", "-i", "list", "-c", "300", "--timeout", "3", "--max-size", "50k",
                      status=1, seconds=900)
    check_one_each(MILLION)
    for record in records():
        _, _, ok, status = plan[record["index"]]
        check(record["url"] == url_of(record["index"])
              and (ok is None or (record["ok"], record["status"]) == (ok, status))
              and (record["bytes"] == 1024 if record["ok"] else record["error"]), str(record))
    # The heap settles once the read-ahead has turned over a few times.
    early = [sample for sample in run.samples if sample[2] < os.path.getsize("out") / 2]
    descriptors = max(sample[1] for sample in run.samples)
    print(f"  {early[-1][0]:.0f} MB at half way; at most {descriptors} descriptors")
    check(run.samples[-1][0] <= 1.1 * early[-1][0], "memory grows")
    check(descriptors <= 300 + 256 + 24, "more descriptors than -c and the idle connections need")


def kills() -> None:
    """kill -9 at 100 random points, each followed by --resume."""
    rng = random.Random(2)
    sizes = [rng.choice((0, 100, 5000, 70000)) for _ in range(3000)]
    pattern = bytes(i % 251 for i in range(max(sizes)))
    killed = finished = 0
    with server() as url:
        write_list(f"{url}/bytes/{size}?n={i}&delay={i % 3}" for i, size in enumerate(sizes))
        kept: list[Any] = []
        while killed < 100 or kept:
            results, bodies = Path(f"results{finished}"), Path(f"bodies{finished}")
            process = subprocess.Popen([BUILD / "awfetch", "-i", "list", "--results", results,
                                        "--output", bodies, "--resume"], stderr=subprocess.DEVNULL)
            try:
                check(process.wait(rng.uniform(0, 0.2) if killed < 100 else 120) == 0, "a failure")
            except subprocess.TimeoutExpired:
                process.kill()
                killed += process.wait() != 0
            now = list(records(str(results))) if results.exists() else []
            check(now[:len(kept)] == kept, "a good record was lost")
            for record in now[len(kept):]:
                body = (bodies / record["file"]).read_bytes()
                check(body == pattern[:sizes[record["index"]]], f"a false record: {record}")
            kept = now
            if process.returncode == 0:
                check_one_each(len(sizes), str(results))
                files = sum(path.is_file() for path in bodies.rglob("*"))
                check(files == len(sizes), "stray files")
                finished, kept = finished + 1, []
    print(f"  {killed} kills; the list was finished {finished} times")


class Steady(BaseHTTPRequestHandler):
    """18 MB over 36 s."""

    def do_GET(self) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 18000000\r\n\r\n")
        for _ in range(360):
            self.wfile.write(bytes(50000))
            time.sleep(0.1)


def slow() -> None:
    """With the defaults, a long download succeeds, and a stalled or endless one ends."""
    with server() as url, HTTPServer(("127.0.0.1", 0), Steady) as steady:
        Thread(target=steady.handle_request, daemon=True).start()
        write_list([f"http://127.0.0.1:{steady.server_port}/", f"{url}/bytes/1?fault=hang",
                    f"{url}/bytes/1?fault=endless&pause=100", f"{url}/bytes/1?fault=endless",
                    f"{url}/bytes/3000000000"])
        awfetch("slow and endless bodies", "-i", "list", "--retries", "0", status=1)
    ok = sorted(record["index"] for record in records() if record["ok"])
    check(ok == [0, 4], f"the wrong ones succeeded: {ok}")


def hosts() -> None:
    """Dead URLs, outages and limits cost no good URL."""
    subprocess.run([sys.executable, HERE / "soak_hosts.py", BUILD], check=True, timeout=600)


def check_flat(name: str, template: str) -> None:
    """A million URLs fit in 64 MB, and each costs about what one of 100,000 does."""
    costs = []
    for count in (MILLION // 10, MILLION):
        write_list(template.format(i) for i in range(count))
        run = awfetch(f"{count:,} {name}", "-i", "list", "--per-host", "100", seconds=900)
        check_one_each(count)
        costs.append(run.cpu / count)
    check(costs[1] < 1.5 * costs[0], f"{name}: the cost of a URL grows")


def million() -> None:
    """Long lists: for one host, resumed, and for a host each."""
    with server() as url:
        check_flat("URLs", url + "/bytes/1024?n={}")
        os.rename("out", "results")
        os.truncate("results", os.path.getsize("results") * 8 // 10)
        awfetch("resumed at 80%", "-i", "list", "--per-host", "100", "--results", "results",
                "--resume")
        check_one_each(MILLION, "results")

        # From 7.85, libcurl takes NAME.localhost for loopback and asks no name server.
        about = subprocess.check_output([BUILD / "awfetch", "--version"], text=True)
        if tuple(map(int, re.findall(r"libcurl/(\d+)\.(\d+)", about)[0])) < (7, 85):
            print("  skipped a host for each URL: it needs libcurl 7.85")
            return
        check_flat("hosts", url.replace("127.0.0.1", "h{}.localhost") + "/bytes/1?framing=close")


def limits() -> None:
    """Each limit of docs/awfetch.md, met and passed."""
    def expect(text: str, run: Run) -> None:
        check(text in run.summary, f"no '{text}' in: {run.summary}")

    with server() as url:
        write_list(f"{url}/bytes/1?delay=1&{'x' * 65000}" for _ in range(3000))
        expect("3000 ok", awfetch("the longest lines", "-i", "list"))
        write_list([f"{url}/{'x' * 200_000_000}", f"{url}/bytes/1"])
        expect("1 ok, 1 failed", awfetch("a line of 200 MB", "-i", "list", status=1))
        write_list(f"{url}/bytes/1?delay=2000" for _ in range(20000))
        expect("20000 ok", awfetch("-c 20000", "-i", "list", "-c", "20000", "--per-host", "20000",
                                   mb=600))
        run = awfetch("the largest bodies", f"{url}/bytes/100000000", f"{url}/bytes/100000001",
                      f"{url}/bytes/1?fault=endless", f"{url}/bytes/500000000?gzip=whole",
                      "--output", "bodies", "--max-size", "100M", status=1)
        expect("3  body over --max-size", run)

    site = Path("site")
    site.mkdir()
    (site / "a").symlink_to(".")
    (site / "b").symlink_to(".")
    pages = {
        "index.html": "<a href=a/></a><a href=b/></a>",
        "huge.html": "<p>Some text.</p>" * 5_000_000 + "<a href=links></a>",
        "tangled.html": "<a " + " ".join(map("".join, product(ascii_lowercase, repeat=4)))
                        + "><a href=links>",
        "deep.html": "<b>" * 9 * MILLION + "</i>" * MILLION + "<a href=links></a>",
        "forbidden.html": "".join(f"<a href=no{i}></a>" for i in range(MILLION)),
        "links.html": "".join(f"<a href=index.html?{i}></a>" for i in range(MILLION)),
        "stars.html": "".join(f"<a href={'x' * 2000}{i}></a>" for i in range(50)),
        "robots.txt": "User-agent: *\nDisallow: /no\n",
    }
    for name, text in pages.items():
        (site / name).write_text(text)
    with server("--root", "site") as url:
        def crawl(name: str, page: str, *more: str, mb: int = 64, status: int = 0) -> Run:
            return awfetch(name, "--crawl", f"{url}/{page}", *more, mb=mb, status=status)

        expect("Stopped at --max-pages 100000", crawl("a trap that branches", "", mb=128))
        check_one_each(100_000)
        expect("1  HTTP 404", crawl("85 MB of HTML", "huge.html", status=1))
        expect("1  HTTP 404", crawl("450,000 attributes", "tangled.html", status=1))
        expect("1  HTTP 404", crawl("HTML nested 9 million deep", "deep.html", status=1))
        expect("100000+ forbidden", crawl("a million forbidden links", "forbidden.html"))
        expect("--max-pages 10", crawl("a million links", "links.html", "--max-pages", "10"))
        (site / "robots.txt").write_text("User-agent: *\n" + f"Disallow: /{'*x' * 40}y\n" * 50000)
        expect("50 failed", crawl("4 MB of wildcards", "stars.html", status=1))


def main() -> None:
    proofs = {proof.__name__: proof
              for proof in (wget, faults, kills, slow, hosts, million, limits)}
    for name in sys.argv[2:] or proofs:
        check(name in proofs, f"the proofs are {', '.join(proofs)}")
        print(f"{name}: {proofs[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            os.chdir(folder)
            proofs[name]()
            os.chdir(BUILD)
    print("All passed.")


if __name__ == "__main__":
    main()
