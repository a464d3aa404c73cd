"""The one error that the commands expect."""


class UserError(Exception):
    """Something the user can fix. Its text is one line that names the cause."""
