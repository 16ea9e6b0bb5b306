"""What users do with a project's scans: open, detect, review, measure and remove."""
