"""Reading and writing files: atomic writes, text, spreadsheets and the cache folder. Knows no game."""
