"""A reward factor of one's own. envs/brevity.toml names it, and docs/extending.md explains it."""


def brevity(said, free_words=3):
    """Keep four fifths of the reward for each word beyond the first few."""
    return 0.8 ** max(len(said.words.split()) - free_words, 0)
