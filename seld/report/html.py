"""HTML that needs no other file, and in which users' text stays text."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2127; background: white;
  max-width: 74em; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 2em; border-bottom: 1px solid #d5dbe1 }
img { width: 100% }
pre { background: #f3f5f7; padding: 0.7em; white-space: pre-wrap }
div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: 0.25em 0.6em; text-align: left; border-bottom: 1px solid #e8ebee }
.own { background: #e7f2fc; font-weight: 600 }
"""


def element(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], own: str | None = None) -> str:
    """The row that begins with `own` stands out."""
    lines = ["<tr>" + "".join(element("th", cell) for cell in header)]
    for row in rows:
        start = '<tr class="own">' if row[0] == own else "<tr>"
        lines.append(start + "".join(element("td", str(cell)) for cell in row))
    return "\n".join(["<div><table>", *lines, "</table></div>"])


def picture(png: bytes, description: str) -> str:
    return (
        f'<img alt="{escape(description)}" src="data:image/png;base64,{b64encode(png).decode()}">'
    )


def page(title: str, parts: Iterable[str]) -> str:
    head = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{_STYLE}</style>",
        element("title", title),
    ]
    return "\n".join([*head, element("h1", title), *parts, "</html>\n"])
