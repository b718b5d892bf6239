"""The `fairgame` command: argument parsing, output, exit statuses and signal handling."""
