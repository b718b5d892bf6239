"""Charts, sentences, HTML and Markdown. Computes nothing."""
