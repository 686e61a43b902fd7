"""What the watcher needs of each region that it watches."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from edgeread.live.announcing.document import Announcement
from edgeread.live.capture.video import Frame
from edgeread.live.events import Event
from edgeread.results import Line

News = Iterator[Announcement | Event]


class Observer(Protocol):
    @property
    def trouble(self) -> str:
        """What most hinders reading just now, in a few words."""

    @property
    def in_view(self) -> Sequence[Line]:
        """The lines that are being followed, where they are now. Any thread may ask."""

    def look(self, frame: Frame) -> News:
        """Follow the view into the next frame."""

    def capture(self, frame: Frame) -> News:
        """All that a frame shows, on request."""

    def conclude(self, now: float, last: bool) -> News:
        """Judge by the frames so far: the next is seconds away, or that one was the `last`."""

    def lose_sight(self, now: float) -> News:
        """No frames will come for a while: the camera is lost, or nothing is being watched."""

    def withdraw(self, announcement: Announcement, before: float) -> bool:
        """Whether what it tells left the view before a time. If so it counts as never said."""
