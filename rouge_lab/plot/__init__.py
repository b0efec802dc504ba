"""Results as figures and HTML.

Importing this package gives every result its ``plot``. Matplotlib is loaded when one is drawn.
"""

from rouge_lab.plot import anchors, calibration, effects, systems  # noqa: F401
