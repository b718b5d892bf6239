"""The data of results, as JSON holds it."""
