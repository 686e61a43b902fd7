"""The commands that need a picture: `read`, and the questions about what it shows."""

from collections.abc import Sequence

from edgeread.language.questions import QUESTIONS, find
from edgeread.live.announcing.document import Announcement, Document
from edgeread.live.capture.video import Frame
from edgeread.live.frame_selection import Steadiness
from edgeread.live.observer import News
from edgeread.results import Reading
from edgeread.speech.wording import spoken_answer

PATIENCE = 1.0  # seconds that a request waits for a sharp, steady frame


class Request:
    def __init__(self, name: str, now: float, in_hand: bool) -> None:
        """`in_hand` says that the listener was in the middle of the document."""
        self._name, self._time, self._in_hand = name, now, in_hand
        self._steadiness = Steadiness()

    def accepts(self, frame: Frame) -> bool:
        """Whether this frame, which follows the last one offered, is the one to read."""
        self._steadiness.follow(frame.pixels, frame.time)
        best = self._steadiness.at_rest and self._steadiness.sharpest
        return best or frame.time - self._time >= PATIENCE

    def served(self, news: News, document: Document | None) -> News:
        """What to say of a picture's news. A question may be about a page that has been lowered."""
        if self._name not in QUESTIONS:
            yield from news
            return
        in_view = [item for item in news if isinstance(item, Announcement) and item.blocks]
        lowered = document and (self._in_hand or not in_view)
        yield from self._answer([*in_view, *([document.source] if document and lowered else [])])

    def failure(self, trouble: str) -> str:
        """What to say where there is nothing else."""
        return spoken_answer(self._name, ()) if self._name in QUESTIONS else trouble or "no text"

    def _answer(self, sources: Sequence[Announcement]) -> News:
        for source in sources:
            if answers := find(Reading(0, 0, source.blocks), self._name):
                passage = (answers[0].passage,)
                yield Announcement(passage, source.id, region=source.region, question=self._name)
                return
