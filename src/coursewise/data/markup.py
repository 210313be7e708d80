"""HTML as plain text."""

import re

BLOCKS = "p|div|br|hr|li|ul|ol|h[1-6]|table|tr|td|th|blockquote|section|pre"
_BLOCK_EDGE = re.compile(rf"(?=</?(?:{BLOCKS})\b)", re.IGNORECASE)


def without_html(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    # Blocks are set apart, and other tags are not: <b>re</b>use is one word.
    page = LexborHTMLParser(_BLOCK_EDGE.sub("\n", html))
    page.strip_tags(["script", "style"])
    return page.text()
