"""Validates what jointnlg has stored, so that a damaged file is named and a bug is not hidden."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt, ValidationError

from jointnlg.core.errors import StorageError

Count = Annotated[StrictInt, Field(ge=0, lt=2**63)]
Number = Annotated[StrictFloat, Field(allow_inf_nan=False)]


class Shape(BaseModel):
    """The base of a description of stored data. Keys that it does not name are passed over."""

    model_config = ConfigDict(defer_build=True)


class DamageError(ValueError):
    """A check has found stored data that jointnlg could not have written."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise DamageError(otherwise)


@contextmanager
def reporting_damage(path: object) -> Iterator[None]:
    """Name this file as the cause if data fails its validation meanwhile."""
    try:
        yield
    except (DamageError, ValidationError) as error:
        problem = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its content"
            problem = f"{place:.200}: {first['msg'].removeprefix('Value error, ')}"
        raise StorageError(f"{path} is damaged ({problem}). Restore it from a copy.") from None
