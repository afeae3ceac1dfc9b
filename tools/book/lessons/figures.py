"""Keep the committed figures in step with their recipes.

Two runs never draw the same timeline, nor two versions of Graphviz the same diagram. So an SVG
ends with a digest of the recipe that it was drawn from, and that is what is compared.
"""

import hashlib
import re
import subprocess
from pathlib import Path

import links
import terminal
from page import Directive, Page, Rot

FIGURES = Path("docs/figures")
PLOT_TIMELINE = "bench/plots/timeline.sh"
# An opaque background keeps a diagram readable on a dark page.
DOT = ["dot", "-Tsvg", "-Gbgcolor=white", "-Gpad=0.2", *(f"-{x}fontname=Helvetica" for x in "GNE")]
TIMEOUT = 60


def stamp(recipe: str) -> str:
    return f"<!-- recipe {hashlib.sha256(recipe.encode()).hexdigest()[:16]} -->\n"


def must_draw(svg: Path, recipe: str, refresh: bool, redraw: bool) -> bool:
    current = svg.is_file() and svg.read_text(encoding="utf-8").endswith(stamp(recipe))
    if not current and not refresh:
        raise Rot(f"{svg} is missing or out of date; run make lessons")
    return not current or refresh and redraw


def draw(command: list[str], drawn: Path, svg: Path, recipe: str) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Rot(f"cannot draw {svg}: {error}") from error
    if done.returncode:
        raise Rot(f"cannot draw {svg}: {done.stderr.strip()}")
    svg.parent.mkdir(parents=True, exist_ok=True)
    svg.write_text(drawn.read_text(encoding="utf-8") + stamp(recipe), encoding="utf-8")
    print(f"drew {svg}")


def diagram(source: Path, refresh: bool, redraw: bool) -> None:
    svg, recipe = source.with_suffix(".svg"), source.read_text(encoding="utf-8")
    if must_draw(svg, recipe, refresh, redraw):
        with terminal.scratch_root() as root:
            drawn = root / "figure.svg"
            draw([*DOT, "-o", str(drawn), str(source)], drawn, svg, recipe)


def timeline(page: Page, directive: Directive, refresh: bool, redraw: bool) -> None:
    image = re.search(r"!\[(.+)\]\((\S+\.svg)\)", page.lines[page.next_text(directive.end)])
    if "command" not in directive.options or not image:
        raise Rot("write: timeline: command='...', and on the next line ![TITLE](FIGURE.svg)")
    svg = links.resolve(page, image[2])
    if svg.parent != FIGURES:
        raise Rot(f"{svg} is not in {FIGURES}")
    command, title = directive.options["command"], directive.options.get("title", image[1])
    recipe = f"{command}\n{title}"
    stale = must_draw(svg, recipe, refresh, redraw)
    with terminal.scratch_root() as root:
        trace, drawn = root / "trace.csv", root / "figure.svg"
        traced = command if trace.name in command else f"{command} --trace {trace.name}"
        terminal.expect_status(terminal.run([traced], root, True, TIMEOUT),
                               directive.number("status", 0))
        if not trace.is_file() or not trace.stat().st_size:
            raise Rot(f"the command wrote no {trace.name}")
        if stale:
            draw([PLOT_TIMELINE, str(trace), str(drawn), title], drawn, svg, recipe)


def check(pages: list[Page], every_diagram: bool, refresh: bool, redraw: bool) -> list[str]:
    shown = set()
    for page in pages:
        shown |= {links.resolve(page, link) for _, link in links.attributes(page, "src")}
        for directive in page.directives:
            if directive.kind == "timeline":
                with page.blame(directive.start):
                    timeline(page, directive, refresh, redraw)
    problems = []
    for source in sorted(FIGURES.glob("*.dot")):
        try:
            if every_diagram or source.with_suffix(".svg") in shown:
                diagram(source, refresh, redraw)
        except Rot as rot:
            problems.append(f"{source}: {rot}")
    return problems
