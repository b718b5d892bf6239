"""For a designer's own tests."""

from fairgame.testing.balance import assert_balanced
from fairgame.testing.scenes import Scene, ScriptError

__all__ = ["Scene", "ScriptError", "assert_balanced"]
