"""Handlers written in Python."""

import inspect
import re
import typing
from dataclasses import dataclass
from typing import Annotated

from ._native import Event, Operator, Window

MILLISECOND = 1_000_000
SECOND = 1_000_000_000

Duration = Annotated[int, "duration"]
"""A parameter that a scenario writes as "250ms", and that the handler gets in nanoseconds."""

Share = Annotated[float, "share"]
"""A parameter that a scenario writes as "95%" or 0.95."""

_TYPES: dict[object, str] = {Duration: "duration", Share: "share", float: "number", int: "count", bool: "flag"}
_METHODS = ("on_event", "on_start", "on_heartbeat", "on_timer", "on_window_timer", "on_stop", "state", "current_wait")


class Handler:
    """A way of deciding when to answer. Subclass it and write `on_event`.

    The parameters of `__init__` are those that a scenario can set and sweep. Annotate each with `Duration`, `Share`,
    `float`, `int` or `bool`. Each run gets a fresh object. The class `PatientWatermark` has the kind
    `patient-watermark`.
    """

    def on_event(self, event: Event, operator: Operator) -> None:
        """An event has arrived. Pass it on, now or later, and move the watermark."""
        raise NotImplementedError

    def on_start(self, operator: Operator) -> None:
        """The clock starts, at the first arrival."""

    def on_heartbeat(self, source: int, time: int, operator: Operator) -> None:
        """A heartbeat has arrived, which says that the clock of `source` showed `time`."""

    def on_timer(self, operator: Operator) -> None:
        """The time given to `Operator.wake_at` has come."""

    def on_window_timer(self, window: Window, operator: Operator) -> None:
        """The time given to `Operator.wake_window_at` for this window has come."""

    def on_stop(self, operator: Operator) -> None:
        """The clock stops. Pass on the events still held, or they count as dropped."""

    def state(self) -> int:
        """How many entries the handler's own statistics take. Held events are counted for it."""
        return 0

    def current_wait(self) -> int | None:
        """The present wait of a handler that adapts it, for the timeline plot."""
        return None


def kind_name(handler: type[Handler]) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", "-", handler.__name__).strip("-").lower()


@dataclass(frozen=True)
class ClassParameter:
    name: str
    of: str
    is_required: bool
    default: str | None
    """As a scenario would write it."""


@dataclass(frozen=True)
class HandlerClass:
    """What the simulator needs to know of a handler class."""

    kind: str
    cls: type[Handler]
    parameters: list[ClassParameter]
    overridden: list[str]


def declare(handler: type[Handler]) -> HandlerClass:
    overridden = [name for name in _METHODS if getattr(handler, name) is not getattr(Handler, name)]
    if "on_event" not in overridden:
        raise ValueError(f"{handler.__name__} has no `on_event(self, event, operator)`. Add that method")
    hints = typing.get_type_hints(handler.__init__, include_extras=True)
    parameters = []
    for name, parameter in inspect.signature(handler).parameters.items():
        hint = hints.get(name)
        choices = [hint] if hint in _TYPES else typing.get_args(hint)
        of = next((_TYPES[choice] for choice in choices if choice in _TYPES), None)
        if of is None:
            raise ValueError(
                f"the parameter `{name}` of {handler.__name__} has no type that a scenario can give. "
                f"Annotate it, as in `{name}: straggler.Duration`; Share, float, int and bool work too"
            )
        is_required = parameter.default is inspect.Parameter.empty
        default = None if is_required or parameter.default is None else _written(parameter.default, of)
        parameters.append(ClassParameter(name, of, is_required, default))
    return HandlerClass(kind_name(handler), handler, parameters, overridden)


def _written(value: object, of: str) -> str:
    return f"{value}ns" if of == "duration" and isinstance(value, int) else str(value).lower()
