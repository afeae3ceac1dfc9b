"""Takes out of the theme what no page uses. Left whole, it is most of a page's weight."""

import re

# Right-to-left text, what browsers had before :is(), and components that the course does not have.
UNUSED = re.compile(
    r"\[dir=rtl\]|:-(webkit|moz)-any\(|\.(tabbed|task-list|keys|critic|footnote|highlighttable|"
    r"md-(annotation|version|select|tabs|source|tooltip|top|button|input|tag|banner)|"
    r"note|abstract|info|tip|success|question|warning|failure|danger|bug|example|quote)(\b|_)")


def stylesheet(css: str) -> str:
    def rule(found: re.Match[str]) -> str:
        selectors = re.split(r",(?![^()]*\))", found[1])
        return "" if all(map(UNUSED.search, selectors)) else found[0]

    return re.sub(r"([^{}]+)\{[^{}]*\}", rule, css)


def page(html: str) -> str:
    """Without the indentation of the theme's templates."""
    before, article, after = re.split(r"(<article .*</article>)", html, flags=re.DOTALL)
    return re.sub(r"\n\s+", "\n", before) + article + re.sub(r"\n\s+", "\n", after)
