"""Shows a document as Markdown, as GitHub reads it."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from fairgame.documents.document import (
    Bars,
    Block,
    Cell,
    Chart,
    Command,
    Document,
    Grid,
    Heading,
    Link,
    Paragraph,
    Scorecard,
    Table,
)

# An underscore inside a word is no emphasis, and rules' names are full of them.
SPECIAL = re.compile(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=\w+:)")
LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= )")


def markdown(document: Document, picture: str | None = None) -> str:
    """Return a document without its folded details. Its headline chart is the file `picture`, and others are words."""
    parts = [f"# {escaped(document.title)}"] if document.title else []
    parts.append(escaped(document.subtitle))
    headline = next(iter(document.charts), None) if picture else None
    for section in document.nonempty_sections:
        body = [part for block in section.blocks for part in _block(block, picture if block is headline else None)]
        if section.title and body:
            parts.append(f"## {escaped(section.title)}")
        parts += body
    return "\n\n".join(filter(None, parts)) + "\n"


def escaped(text: str) -> str:
    """Return Markdown, on one line, that reads as this text."""
    return LIST_NUMBER.sub(r"\1\\\2", SPECIAL.sub(r"\\\g<0>", " ".join(text.split())))


def _block(block: Block, picture: str | None) -> Iterator[str]:
    match block:
        case Paragraph():
            yield f"**{escaped(block.text)}**" if block.tone == "bad" else escaped(block.text)
            yield from _block(Command(block.command), None) if block.command else ()
        case Command():
            yield "\n".join(f"    {line}" for line in block.text.splitlines())
        case Heading():
            yield f"### {escaped(block.text)}"
        case Link():
            yield f"[{escaped(block.text)}]({quote(block.path)})"
        case Chart() if picture:
            yield f"![{escaped(block.title)}]({quote(picture)})"
        case Chart(drawing=Bars() | Grid()):
            yield escaped(f"{block.title}. {block.description}")
        case Chart():
            yield escaped(f"{block.title}.")
        case Scorecard():
            yield from _block(block.table, None)
        case Table():
            yield escaped(block.caption)
            rule = ["---" if side == "l" else "---:" for side in block.alignments]
            rows = [list(map(escaped, block.columns)), rule, *(list(map(_cell, row)) for row in block.cells)]
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Cell) -> str:
    text = f"**{escaped(cell.text)}**" if cell.tone == "bad" and cell.text else escaped(cell.text)
    return f"{text} ({escaped(cell.note)})" if cell.note else text
