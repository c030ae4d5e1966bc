"""A state variable of one's own. clutter.toml names it, and docs/extending.md explains it."""


class Clutter:
    """Whether the follower sees few things or many."""

    values = ("few", "many")

    def read(self, scene):
        return "many" if len(scene.sights) > 2 else "few"
