"""Guesses what a column holds from its header alone."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

_NUMBER = "(?:id|no|nr|num|number|index)"
_POINTS = "(?:scores?|points?|pts|vps?|victorypoints?|punkte|siegpunkte|puntos|punti)"
_RANK = "(?:rank|ranking|place|placing|placement|standing|platz|platzierung|rang|puesto|classement)"
_OPPONENT = "(?:opponents?|opp|vs|versus|against|gegner|adversaire|oponente)"
ROLES = (
    "faction|role|character|race|class|deck|hero|side|team|colou?r|civ|civili[sz]ation|nation|corporation|corp|"
    "leader|clan|house|tribe|army|commander|spirit|wonder|power|strategy|fraktion|volk|farbe|rolle"
)
# For each kind of column, a pattern for its normalized header. The first match wins.
# `position` and `result` are ambiguous, and the readers resolve them from the cells.
KINDS = {
    "game": f"(?:game|play|match|playtest|test|session|table|partie|partida|spiel|sim|run|trial){_NUMBER}?|{_NUMBER}",
    "date": "(?:play|game)?(?:date|day|datetime|timestamp|datum|fecha)(?:played)?|played(?:on|at)|when",
    "title": "(?:game)?title|gamename|boardgame|prototype|titel",
    "players": "(?:n|no|num|number|nb|total)?(?:of)?(?:players|seats)|player(?:s?count|snumber)|spielerzahl|joueurs",
    "seat": f"(?:player)?(?:seat|seating|sitz|sitzplatz|asiento|siege)(?:{_NUMBER}|order|position|pos)?|"
    "(?:player)?(?:turn|play|player|start|starting|initial|table)(?:turn)?(?:order|position|pos|seat)|"
    "(?:zug|spieler|start)?reihenfolge",
    "name": f"(?:player|spieler|joueur|jugador)(?:name|{_NUMBER})?|name|who|person|user(?:name)?|tester|nom|nombre",
    "opponent": f"{_OPPONENT}(?:names?|player|{_NUMBER}|\\d)?",
    "opponent_score": f"{_OPPONENT}{_POINTS}|{_POINTS}against",
    "first_won": "(?:did)?(?:first|1st|start|starting)player(?:won|wins?)|starter(?:won|wins?)",
    "first": "(?:is|was|who)?(?:went|goes|plays?|played)?(?:first|1st|start|starts|starting|started|starter)"
    "(?:player|seat|mover?|turn)?|startspieler|ontheplay",
    "winner": f"(?:winners?|winning)(?:seats?|players?|names?|position|turnorder|{ROLES})?{_NUMBER}?|whowon|wonby|"
    "victor|(?:first|1st)place|seat(?:ofthewinner|ofwinner|thatwon)|gewinner|sieger|gagnant|vainqueur|ganador",
    "won": "(?:is|did|has|player)?(?:won|wins?|winner|victory)(?:game|share|flag)?|w(?:in)?l(?:oss)?|sieg|gewonnen",
    "result": "(?:game)?(?:result|outcome)|ergebnis|resultat|resultado",
    "rank": f"(?:player)?(?:final|finish|finishing|end)?{_RANK}|finish|"
    "(?:final|finish|finishing|finished|end|ending)(?:position|pos|order)",
    "position": "position|pos|order|posicion|ordre|orden",
    "score": f"(?:player|my)?(?:final|total|end)?{_POINTS}(?:total|final)?|total|gesamt",
    "turns": "(?:n|no|num|number|total|game)?(?:of)?turns(?:played|taken)?|turn(?:count)?|"
    "(?:game)?length(?:in)?turns|zuge",
    "rounds": "(?:n|no|num|number|total)?(?:of)?rounds(?:played)?|roundcount|(?:game)?length(?:in)?rounds|runden",
    "minutes": "(?:game|play)?(?:duration|length|time)?(?:in)?(?:minutes|mins?)|minuten",
    "finished": "finished|completed?",
    "version": "(?:rules?)?(?:version|variant|edition)|ruleset",
}
PER_SEAT_KINDS = ("name", "score", "rank", "won", "role")  # the kinds that can have a column for each seat
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
# A per-seat header such as "scorep1" or "player2name": prefix, word for a player, number, suffix.
_PER_SEAT_HEADER = re.compile(r"([a-z]*?)(p|player|seat|spieler|joueur|jugador)?(?:number)?(\d{1,2})([a-z]*)")
_SIMULATED = re.compile(r"[^.\[\]]+\.seat\d+|event\..+")
# The words that make a form's question of a header, as in "Which faction did you play?".
_QUESTION_WORDS = (
    r"\b(?:what|which|how many|was|were|is|did|do|you|your|the|this|there|have|get|in|play(?:ed)?(?= ?\?))\b"
)
PLAIN_SIMULATED = ("game", "finished", "winner", "turns")


@dataclass(frozen=True)
class ColumnMeaning:
    """What a column holds. `seat` is set for a per-seat column of a wide log, and `name` for a role, like "faction"."""

    kind: str
    seat: int | None = None
    name: str = ""
    chosen: bool = False  # by the user, so the cells cannot overrule it


def normalize_header(text: str) -> str:
    """Return the letters and digits of a header, with no case or accent."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold().replace("#", "number"))))


def header_words(header: str) -> list[str]:
    """Return the words of a header such as `white_user`, `WhiteElo` or `Black's score`, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"['\u2019][sS]\b|(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def is_stage(header: str) -> bool:
    """Return whether a header names a part of a tournament, within which tables are numbered afresh."""
    return bool(
        re.fullmatch(f"(?:round|rd|runde|ronde|heat|week|event|tournament){_NUMBER}?", normalize_header(header))
    )


def meaning(header: str) -> ColumnMeaning | None:
    """Return the meaning of a header, tried whole, without its bracketed parts, and as a question; or None."""
    plain = re.sub(r"[(\[].*?[)\]]", "", header)
    answer = re.sub(_QUESTION_WORDS, "", plain.casefold()) if "?" in plain else plain
    for text in dict.fromkeys((header, plain, answer, re.sub(r"\bgame ?\?", "", answer))):
        if found := _plain_meaning(normalize_header(text)) or _per_seat_meaning(text):
            return found
    return None


def meanings(headers: Sequence[str]) -> list[ColumnMeaning | None]:
    """Return the meaning of each header in context: a repeated header belongs to the player named before it."""
    bases = [re.sub(r"\.\d+$", "", header) for header in headers]  # pandas numbers a header that repeats
    headers = [base if base in headers else header for base, header in zip(bases, headers, strict=True)]
    found = [meaning(header) for header in headers]
    if ColumnMeaning("name", 2) in found and ColumnMeaning("name", 1) not in found and ColumnMeaning("first") in found:
        found[found.index(ColumnMeaning("first"))] = ColumnMeaning("name", 1)  # First player, Second player
    if ColumnMeaning("opponent") not in found:  # then "Opponent deck" is all that is known of the opponent
        for index, one in enumerate(found):
            if one and one.kind == "opponent_role":
                found[index] = replace(one, kind="opponent")
                break
    seat = None
    for index, current in enumerate(list(found)):
        if current and current.kind == "name" and current.seat is not None:
            seat = current.seat
        elif current and seat is not None and current.seat is None and headers.count(headers[index]) > 1:
            found[index] = ColumnMeaning(current.kind, seat, current.name)  # Player 1, Score, Player 2, Score
    return found


def header_score(row: Sequence[str]) -> int:
    """Score how much a row looks like a header: its distinct known headers, less the numbers in its first two cells."""
    known = {meaning(cell) or cell for cell in row if cell and (meaning(cell) or _SIMULATED.fullmatch(cell.lower()))}
    return len(known) - sum(cell.replace(".", "").isdigit() for cell in row[:2])


def has_simulated_columns(headers: Sequence[str]) -> bool:
    """Return whether these are headers of a simulator's rows, as the `games` table of a simulation has them."""
    names = [header.lower() for header in headers if header]
    dotted = any(_SIMULATED.fullmatch(name) for name in names)
    plain = set(names) <= {*PLAIN_SIMULATED, "players", "seed"} or {"game", "finished"} <= set(names)
    return "win.seat1" in names or ("winner" in names and (dotted or plain))


def _plain_meaning(word: str) -> ColumnMeaning | None:
    """Return the meaning of a normalized header that names no seat, or None."""
    if kind := next((kind for kind, pattern in KINDS.items() if re.fullmatch(pattern, word)), None):
        return ColumnMeaning(kind)
    if role := re.fullmatch(f"{_OPPONENT}({ROLES})", word):
        return ColumnMeaning("opponent_role", name=role[1])
    role = re.fullmatch(f"(?:player|my)?({ROLES})(?:name|played|used)?", word)
    return ColumnMeaning("role", name=role[1]) if role else None


def _per_seat_meaning(header: str) -> ColumnMeaning | None:
    """Return the meaning of a per-seat header such as "P1 score", "Player B" or "Second player's faction", or None."""
    text = re.sub(r"['\u2019]s\b", "", header.casefold())
    text = re.sub(r"\bplayer[ _]([a-h])(?![a-z])", lambda found: f"player{ord(found[1]) - ord('a') + 1}", text)
    for number, word in enumerate(ORDINALS, 1):
        text = re.sub(rf"(?:{word}|{number}(?:st|nd|rd|th))[ _-]?(?:player|seat)", f"player{number}", text)
    parts = _PER_SEAT_HEADER.fullmatch(normalize_header(text))
    if not parts or (parts[1] and parts[4]):
        return None
    rest = parts[1].removesuffix("of") or parts[4]
    if not rest:  # a bare "Player 1" or "P1" heads a column of names
        return ColumnMeaning("name", int(parts[3])) if parts[2] else None
    inner = _plain_meaning(rest)
    if inner is None:
        return None
    kind = "won" if inner.kind == "winner" else inner.kind
    if kind in PER_SEAT_KINDS or (parts[2] and kind in ("position", "result", "seat")):
        return ColumnMeaning(kind, int(parts[3]), inner.name)
    return None
