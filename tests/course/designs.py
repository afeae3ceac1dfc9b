"""A right answer to the steps, other than the reference."""
import re
import sys
from pathlib import Path

import files
import starters
from files import Files
from settings import COURSE

HERE = Path(__file__).parent
LAST_STEP_OF_FETCH = 12


def second_design(step: int = LAST_STEP_OF_FETCH) -> Files:
    """The reference of step 12 or later, with none of the runtime of steps 4 to 11."""
    own = files.read_tree(HERE / "second_design")
    fields = re.findall(rb"^(\w+): (.*)", own.pop("fields.txt"), re.MULTILINE)

    def fill(found: re.Match[bytes]) -> bytes:
        return b" ".join(text for name, text in fields if name == found[1])

    runtime = {path.name for number in range(4, LAST_STEP_OF_FETCH)
               for path in (COURSE / f"reference/{number:02}").iterdir()} - {"fetch.c"}
    headers = {name: re.sub(rb"/\* Your fields for (\w+)\. \*/", fill, text)
               for name, text in starters.sources(step).items() if name in runtime}
    rest = {name: text for name, text in starters.reference(step).items() if name not in runtime}
    return rest | headers | own


if __name__ == "__main__":
    files.write(Path(sys.argv[1]), second_design())
