"""Training, evaluation, run folders, comparisons and reports."""
