"""Shows a document in a terminal, as HTML or as Markdown, and draws its charts."""
