"""Thresholds for passing an output: fit them with or without labels, save them, apply them."""
