"""Builds a model's validator on first use, safely for threads and forks."""

import os
import sys
import threading
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, dataclass_transform

from pydantic import BaseModel, ConfigDict, ValidationError

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass

    # Type checkers do not see `frozen` in a ConfigDict.
    @dataclass_transform(kw_only_default=True, frozen_default=True)
    class _FrozenMetaclass(ModelMetaclass): ...
else:
    _FrozenMetaclass = type(BaseModel)

_build_lock = threading.RLock()


class BuiltOnFirstUse(BaseModel, metaclass=_FrozenMetaclass):
    """Puts off building the validator, so that a program pays only for the models it uses."""

    model_config = ConfigDict(defer_build=True)

    def __init_subclass__(cls, **config: Any) -> None:
        super().__init_subclass__(**config)
        cls.model_config["defer_build"] = True

    @classmethod
    def __pydantic_init_subclass__(cls, **config: Any) -> None:
        # If it stayed set, FastAPI's adapter would wait too, and warn on the first request.
        del cls.model_config["defer_build"]

    @classmethod
    def model_rebuild(cls, **options: Any) -> bool | None:
        # Before Pydantic 2.14, threads that first use a deferred model together can corrupt it.
        with _build_lock:
            return super().model_rebuild(**options)


def _before_fork() -> None:
    """A child must get neither a held lock nor a half-built model."""
    _build_lock.acquire()
    _warm_up_pydantic()


@cache
def _warm_up_pydantic() -> None:
    """pydantic-core sets up its constants on first use, under locks, and lets other threads run.

    A child that is forked just then waits for ever. This does the setting up, or waits for it.
    """

    class Inner(BaseModel, extra="allow"):
        times: dict[str, list[datetime]]

    class Outer(BaseModel):
        inner: Inner

    sample = Outer(inner=Inner(times={"at": [datetime.now().astimezone()]}))
    Outer.model_validate_json(sample.model_dump_json()).model_dump(mode="json")
    try:
        Outer.model_validate({"inner": {"times": 0}})
    except ValidationError as error:
        error.errors()


if sys.platform != "win32":
    os.register_at_fork(
        before=_before_fork,
        after_in_parent=_build_lock.release,
        after_in_child=_build_lock.release,
    )
