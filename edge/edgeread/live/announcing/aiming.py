"""When dense print is captured, when it is joined from many frames, and how to aim. Pure logic."""

import math
from enum import Enum, auto

from edgeread.live.announcing.guidance import SMALL
from edgeread.live.pages import EDGES, Sheet
from edgeread.results import Edge

PATIENCE = 3.0  # seconds after which a page is taken with a tight margin, or in an unsteady hand
RECHECK = 1.5  # seconds between captures of a page that stays in view and seems to change
_WAYS: dict[Edge, str] = {"left": "left", "top": "up", "right": "right", "bottom": "down"}


class Stage(Enum):
    NO_PAGE = auto()
    PARTIAL = auto()  # some of it is out of view, so its lines are tracked and joined
    WHOLE = auto()  # it waits for a sharp frame
    CAPTURED = auto()
    NOT_A_PAGE = auto()  # it was dense, but read as something else


class Aim:
    def __init__(self) -> None:
        self.stage = Stage.NO_PAGE
        self.same_sheet = False  # whether the view has been followed since the last capture
        self._hidden: frozenset[Edge] = frozenset()
        self._unseen = frozenset(EDGES)  # the sides of the print that have never been in view
        self._since = self._captured = -math.inf  # when `_hidden` last changed, and the capture
        self._cut = self._due = False

    @property
    def joined(self) -> bool:
        """Whether all sides of print that doesn't fit the frame have been seen."""
        return self.stage is Stage.PARTIAL and not self._unseen

    @property
    def hint(self) -> str:
        if self.stage is Stage.WHOLE:
            return "hold still"
        missing = [edge for edge in EDGES if edge in self._unseen]
        if self.stage is not Stage.PARTIAL or not missing:
            return ""
        if len(missing) > 1:
            return "move back"
        panning = len(self._hidden) > 1
        return f"keep moving {_WAYS[missing[0]]}" if panning else f"{missing[0]} is cut off"

    def lose_place(self) -> None:
        self.stage, self.same_sheet, self._unseen = Stage.NO_PAGE, False, frozenset(EDGES)

    def wants_lines(self, sheet: Sheet | None) -> bool:
        """Whether the lines of a frame that shows this are worth reading one by one."""
        if sheet is None or self.stage is Stage.NOT_A_PAGE:
            return True
        partial = bool(sheet.cut or sheet.crowded) and self.stage is not Stage.CAPTURED
        return partial and sheet.height >= SMALL

    def observe(self, sheet: Sheet | None, changed: bool, now: float) -> None:
        """Note what a reading found, and whether the view had changed since the one before."""
        if sheet is None:
            self.lose_place()
            return
        hidden, self._cut = sheet.cut | sheet.crowded, bool(sheet.cut)
        if sheet.cut or hidden != self._hidden or self.stage is Stage.NO_PAGE:
            self._hidden, self._since = hidden, now
        if self.stage is Stage.CAPTURED:
            self._due = (self._due or changed) and not sheet.cut
        elif self.stage is not Stage.NOT_A_PAGE:
            self.stage = Stage.PARTIAL if hidden else Stage.WHOLE
            self._unseen = self._unseen & hidden if sheet.height >= SMALL else hidden

    def ready(self, at_rest: bool, now: float) -> bool:
        """Whether to capture the next sharp frame."""
        if self.stage is Stage.CAPTURED:
            return self._due and at_rest and now - self._captured >= RECHECK
        late = now - self._since >= PATIENCE
        if self.stage is Stage.PARTIAL:  # with no print cut off, it may only have a tight margin
            return late and not self._cut and self._hidden <= self._unseen
        return self.stage is Stage.WHOLE and (at_rest or late)

    def note_capture(self, is_page: bool, now: float) -> None:
        self.stage = Stage.CAPTURED if is_page else Stage.NOT_A_PAGE
        self.same_sheet, self._captured, self._due = is_page, now, False
