"""`simulate`: metrics with intervals, from played games."""

from fairgame.questions.options import (
    CLUSTER,
    DISTRIBUTION,
    GAME,
    GAMES,
    MATCH,
    METRIC,
    SEED_ZERO,
    THREADS,
    Command,
    Option,
    switch,
)

COMMAND = Command(
    answers="What happens in many games? Gives metrics with 95% intervals.",
    operand=GAME,
    options=(
        *MATCH,
        GAMES,
        SEED_ZERO,
        THREADS,
        CLUSTER,
        METRIC,
        DISTRIBUTION,
        Option("--out", "FILE", "write a row a game, as .parquet or .csv"),
        switch("--by-seat", "give the rows each seat's count of each event and label, such as who took which card"),
        switch("--profile", "show which functions of the rule file take the time, and any known cure"),
    ),
    examples=("simulate my_game.py -n 10M --set players=3", "simulate my_game.py --metric turns.p99 --out games.csv"),
)
