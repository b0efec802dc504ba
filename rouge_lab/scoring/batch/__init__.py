"""The fast path: many rows at once, in chunks, on threads."""
