"""Charts and HTML reports of evaluations and failures."""
