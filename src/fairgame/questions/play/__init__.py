"""`play`: a person plays against the bots."""

from fairgame.questions.options import GAME, PLAY, RULES, SEED_ZERO, Command, Option, repeated, switch

COMMAND = Command(
    answers="Is the file really my game? Play it in the terminal against the bots.",
    operand=GAME,
    options=(
        repeated("--seat", "N", "your seat, from 1, or all (default: 1)"),
        switch("--reveal", "show the secrets too"),
        *RULES,
        PLAY.meaning("how the bots play: once for all, or once for each"),
        SEED_ZERO,
        Option("--game", "K", "which of the seed's games, from 0: each has other dice (default: 0)"),
    ),
    examples=("play my_game.py", "play my_game.py --seat 2 --play search --game 7"),
)
