"""The commands and their options. Each calls the public function of its name, with the options that were typed."""

from dataclasses import dataclass
from typing import Any


class Argument:
    """The arguments of `add_argument`. An option's `dest` is the keyword of the public function."""

    def __init__(self, *flags: str, **settings: Any) -> None:
        self.flags, self.settings = flags, settings


@dataclass(frozen=True)
class Command:
    """What a command answers, what it is asked about, its options, and lines to try."""

    name: str
    answers: str
    subject: Argument
    options: tuple[Argument, ...]
    examples: tuple[str, ...]


def value(flag: str, metavar: str, help: str, **settings: Any) -> Argument:
    return Argument(flag, metavar=metavar, help=help, **settings)


def repeated(flag: str, metavar: str, help: str, **settings: Any) -> Argument:
    return value(flag, metavar, f"{help}; may repeat", action="append", **settings)


def switch(flag: str, help: str) -> Argument:
    return Argument(flag, action="store_true", help=help)


def subject(metavar: str, help: str, **settings: Any) -> Argument:
    return Argument("subject", metavar=metavar, help=help, **settings)


GAME = subject("GAME", "a bundled name, or the path of a rule file")
RULES = (
    repeated("--variant", "NAME", "a named set of rule changes"),
    repeated("--set", "RULE=VALUE", "change a rule, after the variants", dest="rules"),
    value("--play", "PLAY", "a strategy, or random: once for all seats, or once for each", action="append"),
)
MATCH = (*RULES, switch("--rotate", "let the plays take each seat in turn"))
THREADS = value("--threads", "N", "the most threads to use (default: one a core)")
SEED = value("--seed", "N", "the same seed gives the same games (default: 0)")
GAMES = value("-n", "GAMES", "how many games, like 50000, 1e6 or 10M (default: 1M, or fewer in a slow game)")
RUN = (GAMES, SEED, THREADS)
CLUSTER = value("--cluster", "ADDRESS", "play the games on this Dask scheduler, or on local worker processes")
METRIC = repeated("--metric", "KEY", "give only this metric, where [*] stands for every label")
EFFORT = value("--effort", "TIMES", "multiply the budget of work (default: 1)")
MOST_GAMES = value("-n", "GAMES", "the most games for a match that cannot be solved (default: 200,000)")
SEARCHING = (
    repeated("--over", "RULE=VALUES", "values to try, like goal=2..6, luck=0..1:0.25 or play1.points=10..30"),
    *MATCH,
    value("-n", "GAMES", "how many games for values that cannot be solved (default: as the budget allows)"),
    SEED,
    THREADS,
    CLUSTER,
    value("--fair-within", "SHARE", "how far from its fair share a seat may be (default: 5%% of it)"),
    EFFORT,
)
TOLERANCE = value("--tolerance", "SHARE", "how far a share may move; means scale with it (default: 0.01, one point)")
JSON = switch("--json", "print one JSON object")

COMMANDS = (
    Command(
        "new",
        "How do I start? Writes a working rule file, a study and tests, to edit into your game.",
        subject("FILE", "the rule file to write, like my_game.py; nothing is ever overwritten"),
        (value("--template", "NAME", "race (the default), deck (secret hands), push (push your luck) or factions"),),
        ("new my_game.py", "new card_duel.py --template deck"),
    ),
    Command(
        "list",
        "Which games are there? Which rules, variants, strategies and events does one have?",
        subject("GAME", "a bundled name, or the path of a rule file; leave it out to list the games", nargs="?"),
        RULES,
        ("list", "list my_game.py"),
    ),
    Command(
        "report",
        "Is it fair? Writes a page of findings and charts.",
        subject("GAME|STUDY", "a bundled name, a rule file or a study; several get a folder each", nargs="+"),
        (
            value("--out", "DIR", "where to write (default: reports/NAME, or reports for several)", default=True),
            *MATCH,
            *RUN,
            value("--fair-within", "SHARE", "how far from its fair share a seat may be (default: 5%% of it)"),
            EFFORT,
            switch("--summary", "also write a Markdown summary and its chart"),
        ),
        ("report my_game.py", "report my_game.py --set players=3 --out reports/three"),
    ),
    Command(
        "simulate",
        "What happens in many games? Gives metrics with 95% intervals.",
        GAME,
        (*MATCH, *RUN, CLUSTER, METRIC, value("--out", "FILE", "write a row a game, as .parquet or .csv")),
        ("simulate my_game.py -n 10M --set players=3", "simulate my_game.py --metric turns.p99 --out games.csv"),
    ),
    Command(
        "solve",
        "What are the exact odds? Gives the same metrics as simulate.",
        GAME,
        (*MATCH, METRIC, THREADS, value("--states", "N", "the most states to explore, for a large game")),
        ("solve my_game.py", "solve my_game.py --play random --metric win.seat1"),
    ),
    Command(
        "compare",
        "What does a change do? Compares two sets of rules, or two versions of a rule file.",
        subject("GAME", "a bundled name, a rule file or a study; a second one is the game after the change", nargs="+"),
        (
            repeated("--to", "CHANGE", "RULE=VALUE or a variant; all form one change"),
            *MATCH,
            value("-n", "GAMES", "games a side, if they cannot be solved (default: doubled until decided)"),
            *(SEED, THREADS, CLUSTER, METRIC, TOLERANCE, EFFORT),
        ),
        ("compare my_game.py --to players=3", "compare old/my_game.py my_game.py"),
    ),
    Command(
        "check",
        "Are a study's targets met, and has anything moved since its baseline?",
        subject("STUDY", "a study file, or a folder of them", nargs="+"),
        (
            switch("--update", "save the baseline beside the study"),
            value("--out", "FILE", "also write a Markdown summary"),
            switch("--markdown", "print the Markdown summary in place of the tables"),
            *MATCH,
            value("-n", "GAMES", "games for a match that cannot be solved (default: doubled until decided)"),
            value("--fair-within", "SHARE", "how far from its fair share a seat may be (default: 5%% of it)"),
            *(SEED, THREADS, CLUSTER, TOLERANCE, EFFORT),
        ),
        ("check my_game.toml --update", "check analysis --out balance.md"),
    ),
    Command(
        "roles",
        "Which faction beats which? Which would good players pick?",
        GAME,
        (*MATCH, *RUN, value("--fair-within", "SHARE", "how far from fair a role may be (default: 5%%)"), EFFORT),
        ("roles my_game.py", "roles my_game.py --play random -n 2M"),
    ),
    Command(
        "cards",
        "Which cards go with winning? Gives each one's lift, and experiments that show cause.",
        GAME,
        (
            repeated("--event", "NAME", "an event with labels (default: those that look like cards)"),
            value("--top", "N", "how many to show, half from each end (default: 20)"),
            *MATCH,
            *RUN,
            value("--fair-within", "SHARE", "how far out an outlier is, as a part of a fair share (default: 5%%)"),
            EFFORT,
        ),
        ("cards my_game.py", "cards my_game.py --event played --top 100"),
    ),
    Command(
        "skill",
        "Is it luck or skill? Tries each level of play against random, and judges the seats at each.",
        GAME,
        (
            *RULES[:2],
            value("-n", "GAMES", "how many games for each simulated level (default: as the budget allows)"),
            SEED,
            THREADS,
            value("--fair-within", "SHARE", "the tolerance for a seat, and for a gain (default: 5%%)"),
            value("--effort", "TIMES", "multiply the budget of work (default: 1)"),
        ),
        ("skill my_game.py", "skill my_game.py --set players=3 --effort 5"),
    ),
    Command(
        "drama",
        "Does the lead change, and when is a game decided? Follows each seat's chance to win.",
        GAME,
        (
            *MATCH,
            value("-n", "GAMES", "how many games to watch (default: as the budget allows)"),
            SEED,
            THREADS,
            value("--effort", "TIMES", "multiply the budget of work (default: 1)"),
        ),
        ("drama my_game.py", "drama my_game.py --play random -n 500"),
    ),
    Command(
        "tournament",
        "Which strategy beats which? What does one player gain by changing?",
        GAME,
        (*RULES[:2], repeated("--play", "PLAY", "a play to enter (default: all)"), MOST_GAMES, SEED, THREADS, EFFORT),
        ("tournament my_game.py", "tournament my_game.py --play random --play best"),
    ),
    Command(
        "choices",
        "What is the best choice in the most common situations? What do the others cost?",
        GAME,
        (*RULES, value("--top", "N", "how many situations to show (default: 12)"), EFFORT),
        ("choices my_game.py", "choices my_game.py --play best --play random --top 30"),
    ),
    Command(
        "restrict",
        "What does a player lose without each option? Is one dead, or dominant?",
        GAME,
        (*RULES, MOST_GAMES, SEED, THREADS, EFFORT),
        ("restrict my_game.py", "restrict my_game.py --play random"),
    ),
    Command(
        "sweep",
        "How does balance depend on a rule, or on a strategy's parameter?",
        subject("GAME|STUDY", "a bundled name, a rule file or a study"),
        (*SEARCHING, METRIC),
        ("sweep my_game.py --over goal=50..100:10 --over players=2..4", "sweep my_game.py --over play1.points=10..30"),
    ),
    Command(
        "tune",
        "Which rule values meet a study's targets, with the smallest change?",
        subject("STUDY", "a study with targets"),
        SEARCHING,
        ("tune my_game.toml --over goal=50..150", 'tune my_game.toml --over finish --over "faces[*]=1..4"'),
    ),
    Command(
        "playtests",
        "What do real plays show, and do they agree with the model?",
        subject("FILE", "a log of plays: CSV, TSV, xlsx, Parquet or a BG Stats export; or a study that names one"),
        (
            repeated("--column", "KIND=HEADER", "say what a column is, like seat=Position or score=Ann,Bo,Cy"),
            value("--players", "N", "use the plays with this many players (default: the most common)"),
            value("--title", "TITLE", "use the plays of this game (default: the most common)"),
            value("--sheet", "NAME", "the sheet of a workbook (default: the longest that looks like a log)"),
            switch("--lowest-wins", "where only scores are given, the lowest wins"),
            value("--game", "GAME", "hold the plays against this model: a bundled name, a rule file or a study"),
            *RULES,
            value("-n", "GAMES", "how many games of the model (default: 100,000)"),
            SEED,
            THREADS,
            METRIC,
            value("--fair-within", "SHARE", "how far from its fair share a seat may be (default: 5%% of it)"),
            value("--out", "DIR", "also write a page with charts, and its data"),
        ),
        ("playtests plays.csv", "playtests plays.xlsx --column seat=Position --game my_game.py"),
    ),
    Command(
        "replay",
        "What happened in one game?",
        GAME,
        (
            value("--game", "K", "the game's number, from 0 (default: 0)"),
            value("--where", "CONDITION", 'find the first game that meets this, like "turns > 80 and winner == 1"'),
            switch("--shortest", "find the game with the fewest turns"),
            *MATCH,
            *RUN,
        ),
        ("replay my_game.py --game 48113", 'replay my_game.py --where "winner == 2" --shortest'),
    ),
    Command(
        "play",
        "Is the file really my game? Play it in the terminal against the bots.",
        GAME,
        (
            repeated("--seat", "N", "your seat, from 1, or all (default: 1)"),
            switch("--reveal", "show the secrets too"),
            *RULES[:2],
            value("--play", "PLAY", "how the bots play: once for all, or once for each", action="append"),
            SEED,
            value("--game", "K", "which of the seed's games, from 0: each has other dice (default: 0)"),
        ),
        ("play my_game.py", "play my_game.py --seat 2 --play search --game 7"),
    ),
)
