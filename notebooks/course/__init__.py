"""What the lessons import: the exercises' data, their checks, the file to hand in, tables and the playground."""

from .answers import check, hand_in
from .cases import cases
from .data import (
    BINS,
    SMALL,
    bad_clock,
    dashboard,
    dying_sensor,
    export,
    heartbeats,
    ladder,
    least_delay,
    numbered_trace,
    orders,
    poisson,
    response_times,
    rush_hour,
    slow_sink,
    small_trace,
)
from .lessons import reveal, story
from .pipeline_data import clicks, deliveries, feed, hourly_files, sensors, shop, slowing_link, ticks, warehouse
from .serving import playground
from .tables import emissions, table

__all__ = [
    "BINS",
    "SMALL",
    "bad_clock",
    "cases",
    "check",
    "clicks",
    "dashboard",
    "deliveries",
    "dying_sensor",
    "emissions",
    "export",
    "feed",
    "hand_in",
    "heartbeats",
    "hourly_files",
    "ladder",
    "least_delay",
    "numbered_trace",
    "orders",
    "playground",
    "poisson",
    "response_times",
    "reveal",
    "rush_hour",
    "sensors",
    "shop",
    "slow_sink",
    "slowing_link",
    "small_trace",
    "story",
    "table",
    "ticks",
    "warehouse",
]
