"""The one error that means "fix your input" rather than "report a bug"."""


class InputError(ValueError):
    """A file, folder, array or setting cannot be used. The message names it and says why.

    Examples
    --------
    >>> import edgewise
    >>> edgewise.read_image("missing.png")
    Traceback (most recent call last):
    edgewise.errors.InputError: Cannot read missing.png: No such file or directory.
    """


class UnreadableImages(InputError):
    """Some of many images cannot be read. The message has a line for each."""
