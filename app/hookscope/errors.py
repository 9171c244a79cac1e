"""The exceptions that every layer shares."""


class HookscopeError(Exception):
    """A failure of the input or the environment. Its text is a whole sentence, fit to show to the user."""


class Cancelled(Exception):
    """The user stopped a long job."""
