"""How a rule declines."""


class Rejected(Exception):
    """A rule gives no program. The message is a reason to count, such as `numeric_condition`."""
