"""The fast way from bytes to token ids, for many texts at once."""
