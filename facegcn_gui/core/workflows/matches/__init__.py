"""Training, identifying, evaluating and explaining, on a project's sequences."""
