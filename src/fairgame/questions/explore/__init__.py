"""`explore`: sliders for a game's rules in a notebook."""
