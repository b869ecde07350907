"""The failures that a person can act on. Their text names the cause and the fix."""


class Problem(Exception):
    """Bad input or a bad setting: trying again will not help."""


class Forbidden(Problem):
    """The person who asks may not see or do that."""


class TooMuch(Problem):
    """The person who asks is over a limit of rate, and may try again shortly."""


class Unavailable(Problem):
    """A server cannot be reached now: trying again may help."""
