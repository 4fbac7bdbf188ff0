"""The one error that means "fix your input" rather than "report a bug"."""


class InputError(ValueError):
    """A file, folder, array or setting cannot be used. The message names it and says why."""


class UnreadableImages(InputError):
    """Some of many images cannot be read. The message has a line for each."""
