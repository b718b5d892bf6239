"""`report`: puts every section together as a page."""

from fairgame.questions.options import EFFORT, FAIR_WITHIN, MATCH, RUN, Command, Operand, Option, switch

COMMAND = Command(
    answers="Is it fair? Writes a page of findings and charts.",
    operand=Operand("GAME|STUDY", "a bundled name, a rule file or a study; several get a folder each", "+"),
    options=(
        Option("--out", "DIR", "where to write (default: reports/NAME, or reports for several)", if_not_typed=True),
        *MATCH,
        *RUN,
        FAIR_WITHIN,
        EFFORT,
        switch("--summary", "also write a Markdown summary and its chart"),
        switch("--open", "show the page in the browser"),
        switch("--watch", "answer again whenever the rule file, its modules, a sheet or the study is saved"),
    ),
    examples=(
        "report my_game.py",
        "report my_game.py --watch --open",
        "report my_game.py --set players=3 --out reports/three",
    ),
)
