"""The client of an Understudy server.

import understudy

client = understudy.connect()
result = client.plan("hit-sea.yaml")
print(result.plans[0].states)
"""

from understudy._duties import Decision
from understudy._files import Text
from understudy.client import Client, connect
from understudy.errors import (
    AlreadyExists,
    Cancelled,
    Error,
    InvalidInput,
    NotFound,
    Refused,
    ResultWarning,
    Unauthenticated,
    Unavailable,
)
from understudy.flights import Flight, Replay
from understudy.jobs import Job
from understudy.results import Plan
from understudy.scan import Scan, Sensor, View
from understudy.stream import Obstacle, Stream
from understudy.tracker import Tracker
from understudy.v1.recordings_pb2 import ImportOptions

__all__ = [
    "AlreadyExists",
    "Cancelled",
    "Client",
    "Decision",
    "Error",
    "Flight",
    "ImportOptions",
    "InvalidInput",
    "Job",
    "NotFound",
    "Obstacle",
    "Plan",
    "Refused",
    "Replay",
    "ResultWarning",
    "Scan",
    "Sensor",
    "Stream",
    "Text",
    "Tracker",
    "Unauthenticated",
    "Unavailable",
    "View",
    "connect",
]
