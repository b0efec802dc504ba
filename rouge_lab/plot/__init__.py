"""Figures and the explorer. Matplotlib is loaded when one is drawn."""
