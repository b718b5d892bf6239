"""`python -m fairgame`."""

from fairgame.cli.main import main

raise SystemExit(main())
