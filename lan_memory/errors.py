"""Errors, split by who must act. Every message says what to do next."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class LanError(Exception):
    """Any failure that Lan can explain. `status` is its HTTP status."""

    status = 500


class InvalidInputError(LanError, ValueError):
    """The caller must change what it sent."""

    status = 400


class NotFoundError(LanError, LookupError):
    """The caller named something that does not exist."""

    status = 404


class ConflictError(LanError):
    """Something else got there first. Read again, then retry."""

    status = 409


class StorageError(LanError):
    """The disk refused. The user must mend it; nothing was saved."""


class CutShortError(LanError):
    """Nothing is wrong: the work was stopped, or its host closed, and it can be taken up again."""


class ModelError(LanError):
    """The model or its provider failed."""

    status = 502


def defect(error: Exception) -> str:
    """What a user is told of a failure that Lan cannot explain. Its text may hold their words."""
    return f"Lan hit a defect of its own ({type(error).__name__}). Its log has the details."


def describe(error: ValidationError) -> str:
    """One line that names each wrong field, without repeating its value."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'input'}: "
        + problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()[:5]
    )


@contextmanager
def checking_input() -> Iterator[None]:
    """Turn pydantic's complaints into an `InvalidInputError`."""
    try:
        yield
    except ValidationError as error:
        raise InvalidInputError(describe(error)) from error
