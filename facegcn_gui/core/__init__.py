"""Everything but the window: needs no Qt and no display."""
