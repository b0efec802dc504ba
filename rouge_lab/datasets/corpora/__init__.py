"""Readers for the public corpora, in their publishers' own formats."""
