"""Decodes the bytes of a user's file as text, with charset-normalizer finding the encoding."""

import importlib.util
from collections.abc import Sequence
from typing import NamedTuple

from charset_normalizer import CharsetMatch, from_bytes

UTF_8 = ("ascii", "utf_8")
UNICODE = (*UTF_8, "utf_16", "utf_32")  # the last two only with a byte order mark
# Of the encodings that the library finds possible, the lowest here is taken, and of equals the one that it ranks
# first. Its ranking alone favours prose: it reads a UTF-8 table of tick marks as cp1252, and a short file as Chinese in
# UTF-16. Latin-1 is for files with one of the five bytes that cp1252 leaves undefined.
PRIORITY = dict.fromkeys(UNICODE, 0) | {"cp1252": 1, "latin_1": 2, "utf_16_le": 3, "utf_16_be": 3}
ANY_ENCODING = tuple(PRIORITY)
# The library's "mess ratio" at which an encoding is ruled out. A table of symbols in its true encoding scores up to
# about 2, and UTF-16 read one byte at a time scores about 4.
MAX_MESS = 2.5
MAX_NULS = 0.2  # a reading with a larger share of NULs is a short UTF-16 file, taken a byte at a time


class DecodedText(NamedTuple):
    """Text without its byte order mark, and Python's name for the encoding that it was in."""

    text: str
    encoding: str


def decode(data: bytes, encodings: Sequence[str] = ANY_ENCODING) -> DecodedText | None:
    """Return the text of a file, or None if it is text in none of `encodings`. Line endings are left as they are."""
    # With preemptive_behaviour, a cell that says "coding: latin-1" would be taken for a declaration.
    matches = from_bytes(data, threshold=MAX_MESS, cp_isolation=list(encodings), preemptive_behaviour=False)
    possible = [one for match in matches for one in (match, *match.submatch)]
    chosen = min(possible, key=_rank, default=None)
    return None if chosen is None else DecodedText(str(chosen), chosen.encoding)


def _rank(match: CharsetMatch) -> tuple[bool, int]:
    text = str(match)
    return text.count("\0") > MAX_NULS * len(text), PRIORITY[match.encoding]


def decode_python(data: bytes) -> str:
    """Return Python source by Python's own rule (PEP 263), or raise SyntaxError or UnicodeDecodeError.

    Python cannot read the UTF-16 that Windows PowerShell writes, so such a file is handed to it as UTF-8.
    """
    utf_16 = decode(data, ["utf_16"])
    return importlib.util.decode_source(data if utf_16 is None else utf_16.text.encode())
