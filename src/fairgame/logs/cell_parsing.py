"""Parses what people type in a cell: a seat, a finishing place, yes or no, a sum of points, or several names."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from fairgame.logs.headers import ORDINALS

# The vocabularies are in the form that `normalize` returns.
MISSING = {"", "-", "--", "\u2013", "\u2014", "?", "??", "n/a", "na", "#n/a", "nan", "null", "<na>", "unknown", "\\n"}
# In a column of winners, these mean that nobody won.
DRAWN = {"draw", "drawn", "drew", "tie", "tied", "d", "t", "none", "nobody", "no one", "no winner", "stalemate", "-1"}
# In a player's own result, these mean that the player tied.
TIED = {"tie", "tied", "draw", "drawn", "drew", "d", "unentschieden", "remis", "empate"}
DRAWN |= TIED | {"loss", "lost"}
UNFINISHED = {"unfinished", "abandoned", "aborted", "dnf", "incomplete", "not finished", "timeout", "did not finish"}
# In place of a score or a rank, these mean that the player dropped out.
DROPPED_OUT = UNFINISHED | {"out", "eliminated", "last", "dq", "quit", "resigned"}
# A row that starts with one of these is a spreadsheet's summary, and no play.
SUMMARIES = {"total", "totals", "grand total", "sum", "summe", "gesamt", "average", "averages", "avg", "mean", "median"}
SUMMARIES |= {"wins", "total wins", "win rate", "win %", "average score", "durchschnitt", "mittelwert"}
YES = {"1", "y", "yes", "true", "x", "*", "w", "win", "won", "winner", "victory", "shared", "shared win", "ja", "j"}
YES |= {"wahr", "oui", "vrai", "si", "sí", "verdadero", "\u2713", "\u2714", "\u2714\ufe0f", "\u2705", "\U0001f3c6"}
NO = {"0", "n", "no", "false", "f", "l", "loss", "lose", "lost", "loser", "defeat", "nein", "falsch", "non", "faux"}
NO |= {"falso", "\u2717", "\u2718", "\u274c"}
_SEPARATORS = r"\s*(?:[,;/&+|\n]|\band\b|\bund\b)\s*"
_ORDINAL = re.compile(
    r"(?:p|player|seat|spieler|t|tied?|joint|=|#|')?[ _.-]*(\d{1,3})(?:[.,]0+)?"
    r"(?:st|nd|rd|th|er|e|\.|o|\u00b0)? ?(?:player|seat|place)? ?(?:=|t|\*|\(?(?:tied?|shared)\)?)?"
)


@lru_cache(maxsize=65_536)
def normalize(cell: str) -> str:
    """Return a cell case-folded, in NFKC and with single spaces. A marker of a missing value, like `n/a`, gives ""."""
    text = " ".join(unicodedata.normalize("NFKC", cell).casefold().split())
    return "" if text in MISSING else text


@lru_cache(maxsize=4096)
def parse_ordinal(cell: str) -> int | None:
    """Return a seat or a place, typed `2`, `2.0`, `2nd`, `P2`, `Seat 2`, `second` or `T2`; or else None."""
    text = normalize(cell)
    if re.fullmatch(r"\d(?:\.\d+)?e\+?0?[01]", text):
        text = f"{float(text):g}"
    for number, word in enumerate(ORDINALS, 1):
        text = text.replace(word, str(number))
    match = _ORDINAL.fullmatch(text)
    return int(match[1]) if match else None


@lru_cache(maxsize=4096)
def parse_flag(cell: str) -> bool | None:
    """Return True for yes, False for no, and None for anything else. A share of a win, such as 0.5, is yes."""
    text = re.sub(r"[.,]0+$", "", normalize(cell))
    if text == "t" or text in YES or re.fullmatch(r"0?[.,]\d+", text):
        return True
    return False if text in NO else None


@lru_cache(maxsize=4096)
def parse_duel(cell: str) -> tuple[float, float] | None:
    """Return the two players' points in a result such as `1-0`, `1/2-1/2`, `21:15` or `2-1-0`; or else None."""
    text = re.sub("(?<!\\d)1[/\u2044]2", "0.5", normalize(cell)).replace(",", ".")
    match = re.fullmatch(r"'?(\d{1,3}(?:\.5)?) ?[-:\u2013\u2014] ?(\d{1,3}(?:\.5)?)(?:-\d)?", text)
    return (float(match[1]), float(match[2])) if match else None


def evaluate_sum(cell: str) -> str:
    """Strip a unit such as `pts`, and evaluate a sum such as `39+9-2*3`. Returns text, since it may be no number."""
    text = re.sub(r"(?<=\d) ?(?:pts?|points?|vps?|mins?|minutes|turns|rounds)\.?$", "", normalize(cell))
    if len(text) > 300 or not re.fullmatch(r"=?[-+]? ?\d+(?:\.\d+)?(?: ?[-+*] ?-?\d+(?:\.\d+)?)+ ?[-+]?", text):
        return text
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):  # a date
        return text
    total = 0.0
    for term in re.findall(r"[-+]*[\d.]+(?:\*-?[\d.]+)*", text.replace(" ", "")):
        product = -1.0 if re.split(r"\d", term)[0].count("-") % 2 else 1.0
        for factor in term.lstrip("+-").split("*"):
            product *= float(factor)
        total += product
    return f"{total:.6f}" if total % 1 else f"{total:.0f}"


def split_list(cell: str) -> list[str]:
    """Split a cell such as `2 & 4` or `Blue, Red` into its names or seats."""
    return [part for part in re.split(_SEPARATORS, cell) if normalize(part)]


def names_in(cell: str, known: Collection[str]) -> list[str] | None:
    """Return which of the normalized `known` names a cell lists, or None if it has more. A name may hold a comma."""
    rest, found = normalize(cell), []
    if rest in known:
        return [rest]
    for name in sorted(filter(None, known), key=len, reverse=True):
        rest, count = re.subn(rf"(?<!\w){re.escape(name)}(?!\w)", ",", rest)
        if count:
            found.append(name)
    return found if found and not re.sub(rf"{_SEPARATORS}|\b(?:tied?|shared)\b|[\s():.!*]", "", rest) else None


@lru_cache(maxsize=4096)
def seats_in(cell: str) -> tuple[int, ...] | None:
    """Return the seats that a cell lists, or None if it has anything else."""
    if (single := parse_ordinal(cell)) is not None:
        return (single,)
    text = re.sub(r"\b(?:tied?|shared|seats|players)\b|[():]", "", normalize(cell))
    seats = [parse_ordinal(part) for part in split_list(re.sub(r"(?<=\d) (?=p?\d)", ",", text))]
    return tuple(seat for seat in seats if seat is not None) if seats and None not in seats else None
