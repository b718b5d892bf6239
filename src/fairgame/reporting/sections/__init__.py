"""One module a section of the report. Each has `section(review)`, and `remarks(review)` for the verdict."""
