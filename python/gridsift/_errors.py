class Error(ValueError):
    """Bad input, or a failure. The message is the command line's."""

    __module__ = "gridsift"


class UsageError(Error):
    """A wrong option."""

    __module__ = "gridsift"


class DataWarning(UserWarning):
    """The work was done, but its result may mislead."""

    __module__ = "gridsift"
