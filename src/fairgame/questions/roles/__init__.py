"""`roles`: wins by role and by matchup."""

from fairgame.questions.options import EFFORT, FAIR_WITHIN, GAME, MATCH, RUN, Command

COMMAND = Command(
    answers="Which faction beats which? Which would good players pick?",
    operand=GAME,
    options=(*MATCH, *RUN, FAIR_WITHIN.meaning("how far from fair a role may be (default: 5%)"), EFFORT),
    examples=("roles my_game.py", "roles my_game.py --play random -n 2M"),
)
