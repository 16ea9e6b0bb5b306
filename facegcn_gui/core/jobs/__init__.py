"""How long work is run: worker processes, progress, cancelling and the log."""
