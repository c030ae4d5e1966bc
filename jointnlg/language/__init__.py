"""The generation space, and speaking and parsing from it."""
