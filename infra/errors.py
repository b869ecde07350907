"""The failures that a person can act on. Their text names the cause and the fix."""


class Problem(Exception):
    """Bad input or a bad setting: trying again will not help."""


class Unavailable(Problem):
    """A server cannot be reached now: trying again may help."""
