"""Training, the `Run` that it gives, run folders and resuming."""
