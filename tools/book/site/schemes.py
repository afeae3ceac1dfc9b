"""A figure in each of the book's two colour schemes.

The figures are drawn on white, for GitHub. Here each colour is chosen by its job: the background is
the page's, ink and rules are the text's, a pale fill becomes a deep one of the same hue, and a
line or bar stays as it is unless it is too dark to see.
"""

import colorsys
import re

COLOUR = re.compile(r"""\b(fill|stroke|color) ?= ?(["'])(white|black|#\w{6}|rgb\([\d, ]+\))\2""")
NAMED = {"white": "#ffffff", "black": "#000000"}
PAPER = {"light": "#fcfaf5", "dark": "#171c20"}  # As in book.css.
INK, FAINT_INK, RULE, PANEL = "#e2e0d8", "#a3abb0", "#46535c", "#263038"


def channels(colour: str) -> list[float]:
    if colour.startswith("rgb"):
        return [int(number) / 255 for number in re.findall(r"\d+", colour)]
    return [byte / 255 for byte in bytes.fromhex(NAMED.get(colour, colour)[1:])]


def on_dark(red: float, green: float, blue: float) -> str:
    hue, lightness, saturation = colorsys.rgb_to_hls(red, green, blue)
    chroma = max(red, green, blue) - min(red, green, blue)
    if lightness > 0.8 and chroma > 0.08:
        lightness, saturation = 0.14 + (1 - lightness) * 0.8, 0.42
    elif lightness > 0.8:
        return PANEL if lightness > 0.9 else RULE
    elif lightness < 0.45 and chroma < 0.15:
        return INK if lightness < 0.25 else FAINT_INK
    elif lightness < 0.56:
        lightness, saturation = 0.46 + lightness / 3, min(saturation, 0.7)
    return "#" + bytes(round(255 * channel)
                       for channel in colorsys.hls_to_rgb(hue, lightness, saturation)).hex()


def recolour(svg: str, scheme: str) -> str:
    def replace(found: re.Match[str]) -> str:
        colour = channels(found[3])
        if min(colour) == 1:
            return f'{found[1]}="{PAPER[scheme]}"'
        return f'{found[1]}="{on_dark(*colour)}"' if scheme == "dark" else found[0]

    svg = COLOUR.sub(replace, svg)
    # What names no colour is black.
    return re.sub(r"(<svg\b[^>]*>)", rf"\1<style>svg {{ fill: {INK} }}</style>", svg,
                  count=1) if scheme == "dark" else svg
