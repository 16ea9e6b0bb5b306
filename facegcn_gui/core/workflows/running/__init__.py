"""How long work is run: workers, progress, cancelling and the log."""
