"""What menu entries do, and the dialogs that they open."""
