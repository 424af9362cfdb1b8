"""The exception for input that cannot be used, and how the fault of a file becomes one."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import ValidationError


class Unusable(Exception):
    """An input that cannot be worked with. The message is one line that names the cause."""


@contextmanager
def using(file: object, if_damaged: str = "{}") -> Iterator[None]:
    """Raise `Unusable` if a file cannot be read or written, or if its content is not as it should be.

    `if_damaged` is what the message then says of the content, with {} for the cause.
    """
    try:
        yield
    except OSError as error:
        raise Unusable(f"{file}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ValidationError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise Unusable(f"{file}: {if_damaged.format(cause)}") from None
