"""The Gymnasium adapters of the turn engine."""
