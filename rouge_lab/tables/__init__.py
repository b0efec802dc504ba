"""Tables in files: one reader and one writer, for the library and for every command."""

from rouge_lab.tables.loading import read_table
from rouge_lab.tables.writer import write_table

__all__ = ["read_table", "write_table"]
