"""Presents results: the `Document` model, number formatting, charts and renderers. Imports no question."""
