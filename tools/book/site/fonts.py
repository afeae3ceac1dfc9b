"""The book's type: the system's fonts, cut down to the characters that the pages use."""

import shutil
import subprocess
from pathlib import Path

FOLDER = Path("/usr/share/fonts")
# The family, the file, and what it is in CSS.
FACES = [("Vollkorn", "Vollkorn-Regular", "normal", 400),
         ("Vollkorn", "Vollkorn-Italic", "italic", 400),
         ("Vollkorn", "Vollkorn-SemiBold", "normal", 700),
         ("JetBrains Mono", "JetBrainsMono-Regular", "normal", 400),
         ("JetBrains Mono", "JetBrainsMono-Bold", "normal", 700)]
CHARACTERS = "20-7E,A0,A7,B1,B5,B7,D7,E9,2013,2014,2018,2019,201C,201D,2026,203A,2190-2193"
# Not "calt", which would draw -> and != as single signs.
FEATURES = "kern,liga,lnum,tnum"


def write(site: Path) -> None:
    """Writes fonts.css and its fonts. For one that is not installed, the browser has its own."""
    rules = []
    for family, name, style, weight in FACES:
        source = next(FOLDER.rglob(f"{name}.ttf"), None)
        if not source or not shutil.which("hb-subset") or not shutil.which("woff2_compress"):
            continue
        subset = site / f"{name}.ttf"
        # Every name is kept, since the font's licence is among them.
        subprocess.run(["hb-subset", source, f"--unicodes={CHARACTERS}", "--name-IDs=*",
                        f"--layout-features={FEATURES}", "--no-hinting", "-o", subset], check=True)
        subprocess.run(["woff2_compress", subset], check=True, capture_output=True)
        subset.unlink()
        rules.append(f'@font-face {{ font-family: "{family}"; font-style: {style}; '
                     f"font-weight: {weight}; font-display: swap; src: url({name}.woff2); }}\n")
    (site / "fonts.css").write_text("".join(rules))
