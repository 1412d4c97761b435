from pathlib import Path
from typing import TypedDict, final

from ._request import Request

VERSION: str

class _Reply(TypedDict):
    json: str
    warnings: list[str]

class _Explained(TypedDict):
    text: str
    lanes: str | None
    figures: list[str]

@final
class Event:
    """One event as it arrives. Times are whole nanoseconds. Events sort by time, ties by arrival."""

    @property
    def row(self) -> int:
        """Its place in the order of arrival, from 0."""
    @property
    def time(self) -> int: ...
    @property
    def arrival(self) -> int: ...
    @property
    def delay(self) -> int: ...
    @property
    def value(self) -> float: ...
    @property
    def key(self) -> int:
        """A number that stands for the key."""
    @property
    def source(self) -> int:
        """A position in `Operator.sources`."""
    @property
    def sequence(self) -> int | None: ...
    def __lt__(self, other: Event, /) -> bool: ...

@final
class Window:
    """One key's window: the event times from `start` up to, but not including, `end`. It can be a key of a dict."""

    @property
    def key(self) -> int: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    def __lt__(self, other: Window, /) -> bool: ...

@final
class Load:
    """How busy the worker has been. Its load is `busy / elapsed`."""

    @property
    def busy(self) -> int:
        """The time that its steps have taken."""
    @property
    def elapsed(self) -> int:
        """From the first event's real arrival to that of the latest that it has read."""

@final
class Operator:
    """The query that a handler feeds, with the clock and the watermark."""

    @property
    def now(self) -> int:
        """The arrival clock."""
    @property
    def watermark(self) -> int:
        """The watermark; -2**63 before the first claim."""
    @property
    def load(self) -> Load:
        """How busy the worker has been so far. Without `[processing]`, it is all 0."""
    @property
    def sources(self) -> list[str]: ...
    @property
    def window(self) -> tuple[int, int] | None:
        """The size and the slide of tumbling or sliding windows."""
    @property
    def aggregate(self) -> str | None:
        """What is computed of each window, such as "sum"; `None` for a pattern."""
    def pass_on(self, event: Event) -> None:
        """Hand an event to the query. If its window has closed, the late policy deals with it."""
    def discard(self, event: Event) -> None:
        """Drop an event, whatever the state of its window."""
    def advance(self, watermark: int) -> None:
        """Claim that nothing earlier is still to come. A lower claim than before is ignored."""
    def trail_clock(self, wait: int) -> None:
        """Let the watermark follow the arrival clock at this distance."""
    def advance_key(self, key: int, watermark: int) -> None:
        """Claim that nothing earlier is still to come for one key."""
    def key_watermark(self, key: int) -> int:
        """The watermark that holds for one key: the higher of its own and the stream's."""
    def windows_of(self, event: Event) -> list[Window]:
        """The tumbling or sliding windows that an event belongs in."""
    def windows_at(self, time: int, key: int = 0) -> list[Window]:
        """The same for any time and key, even if no such event has come."""
    def open_windows(self, key: int | None = None) -> list[Window]:
        """The open windows that have an event, of one key or of all."""
    def value_of(self, window: Window) -> float | None:
        """The value of what has been passed of a window; for a bar, its close."""
    def close(self, window: Window) -> None:
        """Answer one window now. Unless it is a session, it is remembered until a watermark passes it."""
    def estimate(
        self,
        window: Window,
        value: float,
        low: float | None = None,
        high: float | None = None,
        confidence: float = 0.95,
    ) -> None:
        """Close a window, even an empty one, with a guess. Its interval should hold with this `confidence`."""
    def wake_at(self, time: int) -> None:
        """Set the handler's own timer, in place of any set before."""
    def wake_window_at(self, window: Window, time: int) -> None:
        """Set a window's timer, in place of any that it had."""
    def throttle(self, pause: int) -> None:
        """Keep a least time between two emissions of a window. Call it from `on_start`."""
    def use_histograms(self, bins: int) -> None:
        """Make each window keep a histogram in place of its values. Call it from `on_start`."""
    def publish(self, window: Window) -> None:
        """Publish the running value of one open window, if that has changed."""
    def publish_open(self) -> None:
        """Publish the running value of each open window that has changed."""
    def scale_results(self, factor: float) -> None:
        """Multiply the results of the windows that close from now on."""
    def charge(self, updates: int) -> None:
        """Add the handler's own accumulator updates to the score `work`."""
    def charge_bookkeeping(self, steps: int) -> None:
        """Add to the score `bookkeeping`: one for each item put in order, or sample added to a statistic."""

@final
class Results:
    def text(self) -> str: ...
    def warnings(self) -> list[str]: ...
    def write(self, folder: Path) -> None: ...
    def write_tables(self, folder: Path) -> None: ...
    def figure_names(self) -> list[str]: ...
    def figure(self, name: str, size: str | None) -> str | None: ...
    def table(self, name: str) -> bytes: ...

@final
class Plan:
    def __new__(cls, request: Request, threads: int, /) -> Plan: ...
    def warnings(self) -> list[str]: ...
    def notes(self) -> list[str]: ...
    def run(self, detail: bool, plots: bool) -> Results: ...
    def windows(self) -> bytes: ...
    def run_shard(self, detail: bool, plots: bool, shard: str, folder: Path) -> None: ...
    def merge(self, folders: list[Path]) -> Results: ...
    def check_causality(self) -> None: ...
    def explain(self, setting: str | None, window: str | None, key: str | None) -> _Explained: ...

@final
class Comparison:
    def __new__(cls, folders: list[Path], baseline: str | None, size: str | None, /) -> Comparison: ...
    def warnings(self) -> list[str]: ...
    def text(self) -> str: ...
    def csv(self) -> bytes: ...
    def markdown(self) -> str: ...
    def latex(self) -> str: ...
    def svg(self) -> str: ...
    def write(self, folder: Path) -> None: ...

def generate(request: Request) -> tuple[bytes, list[str]]: ...
def plain_text(cell: str) -> str: ...
def png(svg: str) -> bytes: ...
def pdf(svg: str) -> bytes: ...
def command_line(arguments: list[str]) -> int: ...
def profile(trace: object, keywords: list[tuple[str, str]]) -> _Reply: ...
def tune(trace: object, keywords: list[tuple[str, str]]) -> _Reply: ...
def challenge_points(seed: int, attempt: str) -> int | None: ...
