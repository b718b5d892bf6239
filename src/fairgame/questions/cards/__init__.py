"""`cards`: which cards go with winning."""

from fairgame.questions.options import EFFORT, FAIR_WITHIN, GAME, MATCH, RUN, Command, Option, repeated

COMMAND = Command(
    answers="Which cards go with winning? Gives each one's lift, and experiments that show cause.",
    operand=GAME,
    options=(
        repeated("--event", "NAME", "an event with labels (default: those that look like cards)"),
        Option("--top", "N", "how many to show, half from each end (default: 20)"),
        *MATCH,
        *RUN,
        FAIR_WITHIN.meaning("how far out an outlier is, as a part of a fair share (default: 5%)"),
        EFFORT,
    ),
    examples=("cards my_game.py", "cards my_game.py --event played --top 100"),
)
