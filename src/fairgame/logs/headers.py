"""What a column's header says that it holds, before its cells are looked at."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_NUMBER = "(?:id|no|nr|num|number|index)"
_POINTS = "(?:scores?|points?|pts|vps?|victorypoints?|punkte|siegpunkte|puntos|punti)"
_RANK = "(?:rank|ranking|place|placing|placement|standing|platz|platzierung|rang|puesto|classement)"
ROLES = (
    "faction|role|character|race|class|deck|hero|side|team|colou?r|civ|civili[sz]ation|nation|corporation|corp|"
    "leader|clan|house|tribe|army|commander|spirit|wonder|power|strategy|fraktion|volk|farbe|rolle"
)
# The first kind that fits is taken. `position` and `result` are settled by the cells.
KINDS = {
    "game": f"(?:game|play|match|playtest|test|session|table|partie|partida|spiel|sim|run|trial){_NUMBER}?|{_NUMBER}",
    "date": "(?:play|game)?(?:date|day|datetime|timestamp|datum|fecha)(?:played)?|played(?:on|at)|when",
    "title": "(?:game)?title|gamename|boardgame|prototype|titel",
    "players": "(?:n|no|num|number|nb|total)?(?:of)?(?:players|seats)|player(?:s?count|snumber)|spielerzahl|joueurs",
    "seat": f"(?:player)?(?:seat|seating|sitz|sitzplatz|asiento|siege)(?:{_NUMBER}|order|position|pos)?|"
    "(?:player)?(?:turn|play|player|start|starting|initial|table)(?:turn)?(?:order|position|pos|seat)|"
    "(?:zug|spieler|start)?reihenfolge",
    "name": f"(?:player|spieler|joueur|jugador)(?:name|{_NUMBER})?|name|who|person|user(?:name)?|tester|nom|nombre",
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
    "score": f"(?:player)?(?:final|total|end)?{_POINTS}(?:total|final)?|total|gesamt",
    "turns": "(?:n|no|num|number|total|game)?(?:of)?turns(?:played|taken)?|turn(?:count)?|"
    "(?:game)?length(?:in)?turns|zuge",
    "rounds": "(?:n|no|num|number|total)?(?:of)?rounds(?:played)?|roundcount|(?:game)?length(?:in)?rounds|runden",
    "minutes": "(?:game|play)?(?:duration|length|time)?(?:in)?(?:minutes|mins?)|minuten",
    "finished": "finished|completed?",
    "version": "(?:rules?)?(?:version|variant|edition)|ruleset",
}
BY_SEAT = ("name", "score", "rank", "won", "role")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_SEATED = re.compile(r"([a-z]*?)(p|player|seat|spieler|joueur|jugador)?(?:number)?(\d{1,2})([a-z]*)")
_SIMULATED = re.compile(r"[^.\[\]]+\.seat\d+|event\..+")
PLAIN_SIMULATED = ("game", "finished", "winner", "turns")


@dataclass(frozen=True)
class Meaning:
    """What a column holds. In a row a game it may be one `seat`'s. A role has a `name`."""

    kind: str
    seat: int | None = None
    name: str = ""
    chosen: bool = False  # by the user, so the cells cannot overrule it


def squashed(text: str) -> str:
    """Return the letters and digits of a header, with no case or accent."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold().replace("#", "number"))))


def meaning(header: str) -> Meaning | None:
    """Return what a header says, with or without what it has in brackets."""
    for text in (header, re.sub(r"[(\[].*?[)\]]", "", header)):
        if found := _whole(squashed(text)) or _of_a_seat(text):
            return found
    return None


def meanings(headers: Sequence[str]) -> list[Meaning | None]:
    """Return what each header says, in the light of the others."""
    bases = [re.sub(r"\.\d+$", "", header) for header in headers]  # pandas numbers a header that repeats
    headers = [base if base in headers else header for base, header in zip(bases, headers, strict=True)]
    found = [meaning(header) for header in headers]
    if Meaning("name", 2) in found and Meaning("name", 1) not in found and Meaning("first") in found:
        found[found.index(Meaning("first"))] = Meaning("name", 1)  # First player, Second player
    owner = None
    for place, one in enumerate(list(found)):
        if one and one.kind == "name" and one.seat is not None:
            owner = one.seat
        elif one and owner is not None and one.seat is None and headers.count(headers[place]) > 1:
            found[place] = Meaning(one.kind, owner, one.name)  # Player 1, Score, Player 2, Score
    return found


def merit(row: Sequence[str]) -> int:
    """Return how much a row looks like a header."""
    known = {meaning(cell) or cell for cell in row if cell and (meaning(cell) or _SIMULATED.fullmatch(cell.lower()))}
    return len(known) - sum(cell.replace(".", "").isdigit() for cell in row[:2])


def has_simulated_columns(headers: Sequence[str]) -> bool:
    """Say whether some headers are those of `games`, and name the winners as those do."""
    names = [header.lower() for header in headers if header]
    dotted = any(_SIMULATED.fullmatch(name) for name in names)
    plain = set(names) <= {*PLAIN_SIMULATED, "players", "seed"} or {"game", "finished"} <= set(names)
    return "win.seat1" in names or ("winner" in names and (dotted or plain))


def _whole(word: str) -> Meaning | None:
    if kind := next((kind for kind, pattern in KINDS.items() if re.fullmatch(pattern, word)), None):
        return Meaning(kind)
    role = re.fullmatch(f"(?:player)?({ROLES})(?:name|played|used)?", word)
    return Meaning("role", name=role[1]) if role else None


def _of_a_seat(header: str) -> Meaning | None:
    text = re.sub(r"['\u2019]s\b", "", header.casefold())
    text = re.sub(r"\bplayer[ _]([a-h])(?![a-z])", lambda found: f"player{ord(found[1]) - ord('a') + 1}", text)
    for number, word in enumerate(ORDINALS, 1):
        text = re.sub(rf"(?:{word}|{number}(?:st|nd|rd|th))[ _-]?(?:player|seat)", f"player{number}", text)
    parts = _SEATED.fullmatch(squashed(text))
    if not parts or (parts[1] and parts[4]):
        return None
    rest = parts[1].removesuffix("of") or parts[4]
    inner = _whole(rest) if rest else Meaning("name") if parts[2] else None
    kind = inner and {"winner": "won", "position": "position", "result": "result"}.get(inner.kind, inner.kind)
    if inner and kind and (kind in BY_SEAT or (parts[2] and kind in ("position", "result", "seat"))):
        return Meaning(kind, int(parts[3]), inner.name)
    return None
