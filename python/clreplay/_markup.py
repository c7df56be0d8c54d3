"""HTML for notebooks. All that comes from a trace or from a user is escaped."""

import html
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence

# MathJax would take the text between two dollar signs for a formula.
_CLASSES = "tex2jax_ignore mathjax_ignore"


def element(tag: str, content: object) -> str:
    return f"<{tag}>{html.escape(str(content))}</{tag}>"


def block(*parts: str) -> str:
    return f'<div class="{_CLASSES}">{"".join(parts)}</div>'


def _row(tag: str, cells: Iterable[object]) -> str:
    start = f'<{tag} style="text-align: left; padding: .2em .6em">'
    return "<tr>" + "".join(f"{start}{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"


def records(rows: Sequence[Mapping[str, object]], count: int) -> str:
    """A table of the first rows of `count`."""
    head = _row("th", rows[0]) if rows else ""
    body = "".join(_row("td", row.values()) for row in rows)
    rest = element("p", f"... and {count - len(rows)} more") if count > len(rows) else ""
    return block(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>", rest)


def embedded(page: str) -> str:
    """One of the library's pages, without its title, and with its style kept from the notebook."""
    parts = re.fullmatch(r".*?<style>(.*?)</style>.*?</h1>(.*)</html>\s*", page, re.DOTALL)
    assert parts, "each of the library's pages has a style and a title"
    # Pages of other kinds in the same notebook have other styles.
    name = f"clreplay-{zlib.crc32(parts[1].encode()):x}"
    style = f".{name} {{ max-width: 50em; {parts[1]} }}"
    return block(f'<style>{style}</style><div class="{name}">{parts[2]}</div>')
