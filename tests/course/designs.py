"""Right answers to the steps, and a way to run the checks on them."""
import re
from pathlib import Path

import files
import starters
from files import Files

HERE = Path(__file__).parent
LAST_STEP_OF_FETCH = 12


def second_design() -> Files:
    """Step 12 on a runtime that shares no code with the reference. The program is the same."""
    own = files.read_tree(HERE / "second_design")
    fields = re.findall(rb"^(\w+): (.*)", own.pop("fields.txt"), re.MULTILINE)

    def fill(found: re.Match[bytes]) -> bytes:
        return b" ".join(text for name, text in fields if name == found[1])

    headers = {name: re.sub(rb"/\* Your fields for (\w+)\. \*/", fill, text)
               for name, text in starters.sources(LAST_STEP_OF_FETCH).items()}
    reference = starters.reference(LAST_STEP_OF_FETCH)
    return headers | own | {name: reference[name] for name in ("fetch.c", "pool.c", "pool.h")}
