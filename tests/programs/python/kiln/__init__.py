"""A kiln that fails in many ways."""

TOO_HOT = "the bricks would melt at %d degrees"


class KilnError(RuntimeError):
    """The kiln cannot go on."""
