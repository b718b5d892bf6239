"""Finds the cells of an xlsx file that calamine reports as empty and are not: errors, formulas and merged cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from xml.etree import ElementTree

from fairgame.errors import InputError
from fairgame.files.spreadsheets import Grid, column_letter

WORKBOOK_PART = "xl/workbook.xml"
TEXT_TYPES = ("s", "str", "inlineStr")
UNCALCULATED = "=(no saved value)"  # the text of a formula that no spreadsheet has worked out


def with_unreported_cells(grid: Grid, data: bytes, unmerged: int | None = None) -> Grid:
    """Return some rows of a workbook's tab with text such as `#DIV/0!` in each cell that has an error.

    A cell that is merged over several rows stands in each of them, except in the column `unmerged`. The grid also
    gets its `text_columns`. Any other kind of file than xlsx is left as it is.
    """
    try:
        tab = _tab_xml(data, grid.sheet) if grid.sheet and data.startswith(b"PK") else None
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError) as error:
        raise InputError(f"{grid.file} cannot be read as a workbook ({error}). Save it again as xlsx.") from None
    if tab is None or not grid.rows:
        return grid
    rows = {number: list(row) for number, row in zip(grid.row_numbers, grid.rows, strict=True)}
    columns = {column_letter(index): index for index in range(len(grid.rows[0]))}
    text_columns = set()
    for cell in tab.iterfind(".//{*}c"):
        for letter, number in _addresses(cell.get("r", "")):
            if letter in columns and number in rows and (text := _unreported_text(cell)):
                rows[number][columns[letter]] = text
            elif letter in columns and number in rows and cell.get("t") in TEXT_TYPES:
                text_columns.add(columns[letter])
    for merged in tab.iterfind(".//{*}mergeCell"):
        _fill_down(rows, columns, _addresses(merged.get("ref", "")), unmerged)
    return replace(grid, rows=list(map(tuple, rows.values())), text_columns=frozenset(text_columns))


def _tab_xml(data: bytes, name: str) -> ElementTree.Element | None:
    """Return the XML of a tab, or None if the archive is another kind of workbook."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if WORKBOOK_PART not in archive.namelist():
            return None
        return ElementTree.fromstring(archive.read(tab_part(archive, name)))


def tab_part(archive: zipfile.ZipFile, name: str) -> str:
    """Return the name of the file in an xlsx archive that holds a tab."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    tabs = {tab.get("name"): tab for tab in ElementTree.fromstring(archive.read(WORKBOOK_PART)).iterfind(".//{*}sheet")}
    link_id = next((value for key, value in tabs[name].items() if key.endswith("}id")), None)
    return "xl/" + targets[link_id].lstrip("/").removeprefix("xl/")


def _addresses(reference: str) -> list[tuple[str, int]]:
    """Return the column and the row of a cell like `B2`, or of both corners of a range like `B2:B5`."""
    return [(letter, int(number)) for letter, number in re.findall(r"([A-Z]+)(\d+)", reference)]


def _unreported_text(cell: ElementTree.Element) -> str:
    saved = cell.findtext("{*}v")
    if cell.get("t") == "e":
        return saved or "#N/A"
    gives_text = cell.get("t") in TEXT_TYPES  # which may well be empty
    return UNCALCULATED if cell.find("{*}f") is not None and not saved and not gives_text else ""


def _fill_down(
    rows: Mapping[int, list[str]], columns: Mapping[str, int], corners: list[tuple[str, int]], unmerged: int | None
) -> None:
    if len(corners) != 2:
        return
    (letter, first), (_, last) = corners
    if first in rows and columns.get(letter, unmerged) != unmerged:
        for number in range(first + 1, min(last, max(rows)) + 1):
            if number in rows:
                rows[number][columns[letter]] = rows[first][columns[letter]]
