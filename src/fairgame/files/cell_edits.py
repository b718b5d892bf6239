"""Changes some cells of delimited text or of an xlsx workbook, and leaves every other byte of the table as it was.

A library that parses and writes the whole file would change its quotes, its line ends or its styles.
"""

import codecs
import io
import re
import zipfile
from collections.abc import Mapping
from xml.sax.saxutils import escape

from fairgame.errors import InputError
from fairgame.files.spreadsheets import SEP_LINE, WORKBOOK_SIGNATURES, column_letter, is_number
from fairgame.files.text import decode
from fairgame.files.xlsx_cells import TEXT_TYPES, WORKBOOK_PART, tab_part

Cells = Mapping[tuple[int, int], str]  # the new texts, by row from 1 and by column from 0
FIGURE = re.compile(r"-?\d(?:[\d.,]*\d)?")
# The codecs that keep a byte order mark as a character, by that mark. The longer marks come first.
MARKED_CODECS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
FORMULA_ORDER = "calcChain"  # a part that lists the formulas. A spreadsheet program makes it again if it is missing


def edit_text(data: bytes, delimiter: str, cells: Cells) -> bytes:
    """Return delimited text with new cells. A number keeps its quotes, and any sign of currency."""
    decoded = decode(data)
    assert decoded is not None
    mark = next((mark for mark in MARKED_CODECS if data.startswith(mark)), b"")
    codec = MARKED_CODECS.get(mark, decoded.encoding)
    text = data[len(mark) :].decode(codec, "surrogateescape")
    start = found.end() if (found := SEP_LINE.match(text)) else 0
    field = re.compile(
        rf'( *"(?:[^"]|"")*"[^\r\n{re.escape(delimiter)}]*|[^\r\n{re.escape(delimiter)}]*)(\r\n|.|\Z)', re.DOTALL
    )
    pieces, row, column = [text[:start]], 1, 0
    for old, end in field.findall(text, start):
        pieces.append(_with_value(old, cells[row, column]) if (row, column) in cells else old)
        if end == delimiter != "\n":
            column += 1
        else:
            missing = range(column + 1, max((place for number, place in cells if number == row), default=0) + 1)
            pieces += [delimiter + cells.get((row, place), "") for place in missing]  # of a short row
            row, column = row + 1, 0
        pieces.append(end)
    return mark + "".join(pieces).encode(codec, "surrogateescape")


def _with_value(old: str, new: str) -> str:
    return FIGURE.sub(new, old, count=1) if FIGURE.search(old) and is_number(new) else new


def is_xlsx(data: bytes) -> bool:
    return data.startswith(WORKBOOK_SIGNATURES[0]) and WORKBOOK_PART in zipfile.ZipFile(io.BytesIO(data)).namelist()


def edit_xlsx(data: bytes, tab: str, cells: Cells) -> bytes:
    """Return a workbook with new cells on one tab. Each keeps its style, and a value takes the place of a formula."""
    edited = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as copy:
        part = tab_part(source, tab)
        for entry in source.infolist():
            content = source.read(entry)
            if entry.filename == part:
                xml = content.decode()
                for (row, column), text in cells.items():
                    xml = _with_cell(xml, row, column, text)
                content = xml.encode()
            elif entry.filename.endswith(("[Content_Types].xml", "workbook.xml.rels")):
                content = re.sub(rb"<[^<>]*%b[^<>]*/>" % FORMULA_ORDER.encode(), b"", content)
            elif entry.filename == WORKBOOK_PART:  # so that formulas which read the new cells are worked out again
                content = re.sub(rb"(<(?:\w+:)?calcPr)(?![^>]*fullCalcOnLoad)", rb'\1 fullCalcOnLoad="1"', content)
            if FORMULA_ORDER not in entry.filename:
                copy.writestr(entry, content)
    return edited.getvalue()


def _with_cell(xml: str, row: int, column: int, text: str) -> str:
    address = f"{column_letter(column)}{row}"
    found = re.search(
        rf'<(\w+:|)c( [^>]*?\br="{address}"[^>]*?| r="{address}"[^>]*?)(?:/>|>(.*?)</\1c>)', xml, re.DOTALL
    )
    if not found or re.search(r'<(\w+:)?f [^>]*\bref="', found[3] or ""):
        why = "starts a formula that other cells share" if found else "is empty"
        raise InputError(f"The cell {address} {why}, so it cannot be changed. Type a number in it, and try again.")
    prefix, kind = found[1], re.search(r' t="(\w+)"', found[2])
    attributes = re.sub(r' t="\w+"', "", found[2])
    if is_number(text) and not (kind and kind[1] in TEXT_TYPES):
        cell = f"<{prefix}c{attributes}><{prefix}v>{text}</{prefix}v></{prefix}c>"
    else:
        inline = f"<{prefix}is><{prefix}t>{escape(text)}</{prefix}t></{prefix}is>"
        cell = f'<{prefix}c{attributes} t="inlineStr">{inline}</{prefix}c>'
    return xml[: found.start()] + cell + xml[found.end() :]
