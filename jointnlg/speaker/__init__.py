"""What can truthfully be said, and the decisions that turn it into words."""
