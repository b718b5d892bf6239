"""What an answer says, as a `Document`, and how that is shown: numbers, charts and renderers. Knows no question."""
