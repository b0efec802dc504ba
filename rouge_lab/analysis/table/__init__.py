"""A results table for a paper."""
