"""`playtests`: what a log of real plays shows."""

from fairgame.questions.options import (
    FAIR_WITHIN,
    GAMES,
    METRIC,
    PLAY,
    RULES,
    SEED,
    THREADS,
    Command,
    Operand,
    Option,
    repeated,
    switch,
)

COMMAND = Command(
    answers="What do real plays show, and do they agree with the model?",
    operand=Operand("FILE", "a log of plays: CSV, TSV, xlsx, Parquet or a BG Stats export; or a study that names one"),
    options=(
        repeated("--column", "KIND=HEADER", "say what a column is, like seat=Position or score=Ann,Bo,Cy"),
        Option("--players", "N", "use the plays with this many players (default: the most common)"),
        Option("--title", "TITLE", "use the plays of this game (default: the most common)"),
        Option("--sheet", "NAME", "the sheet of a workbook (default: the longest that looks like a log)"),
        switch("--lowest-wins", "where only scores are given, the lowest wins"),
        Option("--game", "GAME", "hold the plays against this model: a bundled name, a rule file or a study"),
        *RULES,
        PLAY,
        GAMES.meaning("how many games of the model (default: 100,000)"),
        SEED,
        THREADS,
        METRIC,
        FAIR_WITHIN,
        Option("--out", "DIR", "also write a page with charts, and its data"),
    ),
    examples=("playtests plays.csv", "playtests plays.xlsx --column seat=Position --game my_game.py"),
)
