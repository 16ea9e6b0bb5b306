"""What is measured on one frame for a matcher (one table in `describers.py`)."""
