"""The exception for input that cannot be used."""


class Unusable(Exception):
    """An input that cannot be worked with. The message is one line that names the cause."""
