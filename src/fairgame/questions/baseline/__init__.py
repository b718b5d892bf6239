"""A study's saved metrics, and what has moved since they were saved."""
