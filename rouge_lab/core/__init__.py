"""Tokens to match counts, and counts to scores. Nothing here knows of text."""
