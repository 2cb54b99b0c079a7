"""The one exception that reaches the user as a message."""


class UserError(Exception):
    """A fault that the user can mend. The text names the file, the place and the remedy."""
