"""What the front page shows that is not in its template: the first commands, and real code."""

import shlex
from pathlib import Path
from typing import Any

import highlight
from regions import extract, narrow

SAMPLE = Path("05_coroutines/support/fetch_one.c")
FIRST_RUN = "make -C 01_blocking run"


def tarball(config: Any) -> Path:
    return Path(config["extra"]["tarball"])


def start(config: Any, root: str) -> str:
    """How to get the files and run the first program. `root` leads from the page to the site's."""
    name = tarball(config).name
    if repository := config["extra"]["repository"]:
        commands = [f"git clone {shlex.quote(repository)} await-in-c", "cd await-in-c"]
    else:
        commands = [f"tar -xzf {name}", f"cd {name.removesuffix('.tar.gz')}"]
    template = config["theme"].get_env().get_template("partials/start.html")
    return str(template.render(config=config, root=root, tarball=name,
                               commands=highlight.block("\n".join([*commands, FIRST_RUN]), "text")))


def parts(config: Any) -> dict[str, str]:
    sample = narrow(extract(SAMPLE, ["fetch_one"], True), "aw_send(", "job_feed(")
    return {"start": start(config, ""), "sample": highlight.block("\n".join([*sample, "}"]), "c")}
