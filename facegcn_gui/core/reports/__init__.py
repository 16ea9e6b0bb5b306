"""Charts and HTML reports of evaluations and failures."""

PLOT_KINDS = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG"}
