"""One self-contained HTML page about a scored frame."""
