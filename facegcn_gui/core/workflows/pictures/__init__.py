"""What is drawn without a display: portraits, charts and reports."""
