"""For a designer's own tests."""

from fairgame.testing.balance import assert_balanced

__all__ = ["assert_balanced"]
