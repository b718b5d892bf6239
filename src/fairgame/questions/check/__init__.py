"""`check`: whether a study's targets are met, and its baseline holds."""

from fairgame.questions.options import (
    CLUSTER,
    EFFORT,
    FAIR_WITHIN,
    GAMES,
    MATCH,
    SEED,
    THREADS,
    TOLERANCE,
    Command,
    Operand,
    Option,
    switch,
)

COMMAND = Command(
    answers="Are a study's targets met, and has anything moved since its baseline?",
    operand=Operand("STUDY", "a study file, or a folder of them", "+"),
    options=(
        switch("--update", "save the baseline beside the study"),
        Option("--out", "FILE", "also write a Markdown summary"),
        switch("--markdown", "print the Markdown summary in place of the tables"),
        *MATCH,
        GAMES.meaning("games for a match that cannot be solved (default: doubled until decided)"),
        FAIR_WITHIN,
        SEED,
        THREADS,
        CLUSTER,
        TOLERANCE,
        EFFORT,
    ),
    examples=("check my_game.toml --update", "check analysis --out balance.md"),
)
