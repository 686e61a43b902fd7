"""One frame's reading of a line, with a gap wherever the line may run on out of sight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Protocol

import numpy as np

from edgeread.core.arrays import Bytes, Floats
from edgeread.live.tracking.alignment import Placed, key_of
from edgeread.live.tracking.candidates import FIRM
from edgeread.live.tracking.places import Place, Size, facing, rooms
from edgeread.results import Block, Edge, Gap, Part, Word

# Room to the frame's edge, in heights, that shows a line to be whole.
END_ROOM, SIDE_ROOM = 0.35, 0.05
LINE_ROOM = 1.3  # that a further line of a paragraph needs to show
PROSE_LINES, PROSE_WORDS = 3, 4  # the least lines of a paragraph, and words to a line
SLIDING_ROOM = 2.0  # where it slides in, so that a space and half a letter can't pass for its end
# Print that turns away round a bottle narrows to these shares of its width.
NARROWED = 0.78  # it runs on, unless there is a margin after it
ILLEGIBLE = 0.55  # it runs on, and such a word is often half read
TELLING, SPACE = 2.5, 0.55  # in letters of middling width: the least word to measure, and a space
_NARROW, _WIDE = set("ijlftrI.,:;!'|()-"), set("mwMW%@")


class Surface(Protocol):
    size: Size

    def is_bare(self, place: Place, word: Place) -> bool:
        """Whether a place shows only the ground that a word is printed on: no print, no thumb."""


class Picture:
    """A frame's pixels as a `Surface`."""

    FLAT, SAME_GROUND = 0.4, 0.11  # shares of the word's contrast
    NOISE = 10  # grey levels
    _GRID = (np.linspace(-0.5, 0.5, 24)[:, None], np.linspace(-0.5, 0.5, 20) * 1j)

    def __init__(self, pixels: Bytes) -> None:
        self._grey = pixels[:, :, 1] if pixels.ndim == 3 else pixels
        self.size = pixels.shape[1], pixels.shape[0]

    def _levels(self, place: Place, height: float) -> Floats:
        """The darkest, the middle and the lightest grey level."""
        along, down = self._GRID
        points = place.centre + place.direction * (along * place.length + down * height).ravel()
        x, y = points.real.astype(int), points.imag.astype(int)
        grey = np.sort(self._grey[y.clip(0, self.size[1] - 1), x.clip(0, self.size[0] - 1)])
        return np.asarray(grey[[3, len(grey) // 2, -4]], np.float32)

    def is_bare(self, place: Place, word: Place) -> bool:
        dark, ground, light = self._levels(word, 1.4 * word.height)
        low, middle, high = self._levels(place, 0.7 * place.height)
        flat = high - low < self.FLAT * (light - dark)
        return bool(
            flat and abs(middle - ground) < max(self.SAME_GROUND * (light - dark), self.NOISE)
        )


@dataclass(frozen=True)
class Sighting:
    parts: tuple[Part, ...]  # the words that were seen whole, and the gaps among them
    cuts: tuple[Gap | None, Gap | None] = (None, None)  # where its start and end are out of sight
    curved: bool = False  # it goes out of sight round a curve, and not at the frame's edge
    sliding: Gap | None = None  # the one of `cuts` that holds only while the line moves

    @cached_property
    def words(self) -> list[Word]:
        return [part for part in self.parts if isinstance(part, Word)]

    @cached_property
    def placed(self) -> list[Placed]:
        return [Placed(key_of(word.text), Place.of(word.box)) for word in self.words]

    @cached_property
    def place(self) -> Place:
        parts = self.parts or [cut for cut in self.cuts if cut]
        return Place.spanning([Place.of(part.box) for part in parts])

    def followed_by(self, other: "Sighting") -> "Sighting":
        cuts = self.cuts[0], other.cuts[1]
        return Sighting(self.parts + other.parts, cuts, self.curved or other.curved)

    def sliding_in(self, slide: complex, size: Size) -> "Sighting":
        """With a cut at the end that trails, if that is still near the edge that it came from."""
        end = int((slide / self.place.direction).real < 0)
        cut = _frame_cut(self.place, end, SLIDING_ROOM, size)
        if self.cuts[end] or not cut:
            return self
        return replace(self, cuts=(self.cuts[0], cut) if end else (cut, self.cuts[1]), sliding=cut)


def _frame_cut(place: Place, end: int, least_room: float, size: Size) -> Gap | None:
    edge = facing(place.direction if end else -place.direction)
    room = rooms(place.end if end else place.start, size)[edge]
    return Gap(place.beyond(end, 0, 0).box, edge) if room < least_room * place.height else None


def side_cut(place: Place, size: Size, least_room: float = SIDE_ROOM) -> Edge | None:
    """The edge, if any, that takes the head or the foot of a place."""
    for edge in (facing(place.direction * -1j), facing(place.direction * 1j)):
        if rooms(place.centre, size)[edge] < (0.5 + least_room) * place.height:
            return edge
    return None


def _letters(text: str) -> float:
    """About how many letters of middling width a word is long."""
    capitals = sum(c.isupper() or c.isdigit() for c in text)
    return 0.2 * capitals + sum(0.6 if c in _NARROW else 1.5 if c in _WIDE else 1 for c in text)


def _widths(words: Sequence[Word]) -> list[float]:
    """How wide each word's letters are, as a share of the wider half's.

    The box of a short word tells little, so that is measured together with its inner neighbour.
    """
    places, letters = [Place.of(w.box) for w in words], [_letters(w.text) for w in words]
    if len(words) < 3:
        return [1.0] * len(words)
    widths = []
    for n in range(len(words)):
        inner = n if letters[n] >= TELLING else n + 1 if n < len(words) / 2 else n - 1
        first, last = sorted((n, inner))
        spaces = SPACE * (last - first)
        length = abs(places[last].end - places[first].start)
        widths.append(length / (sum(letters[first : last + 1]) + spaces))
    usual = median(sorted(widths)[len(widths) // 2 :])
    return [width / max(usual, 1e-3) for width in widths]


def _curve_cut(parts: Sequence[Part], end: int, surface: Surface, on_curve: bool) -> Gap | None:
    """A gap at one end of a line whose letters narrow there, but keep their height.

    A line that is known to be `on_curve` needs no such sign, and ends only at a margin.
    """
    words = [part for part in parts if isinstance(part, Word)]
    if not words:
        return None
    place, width = Place.of(words[-end].box), _widths(words)[-end]
    smaller = place.height < 0.7 * median(Place.of(word.box).height for word in words)
    if not on_curve and (width > NARROWED or smaller):
        return None
    if width > ILLEGIBLE and surface.is_bare(place.margin(end), place):
        return None
    return Gap(place.beyond(end, 0, 0).box, facing(place.direction if end else -place.direction))


def _trimmed(parts: list[Part], end: int, curved: bool) -> list[Part]:
    """Without what may be half seen at an end that is cut."""
    words = [part for part in parts if isinstance(part, Word)]
    legible = [word for word, width in zip(words, _widths(words), strict=True) if width > ILLEGIBLE]
    whole = legible if curved else words
    if whole and whole[-end] is parts[-end]:
        whole = whole[:-1] if end else whole[1:]
    if whole and whole[-end].confidence < FIRM:  # it will be seen better further in
        whole = whole[:-1] if end else whole[1:]
    if not whole:
        return []
    last = parts.index(whole[-end])
    return parts[: last + 1] if end else parts[last:]


def _cuts(
    parts: Sequence[Part], surface: Surface, on_curve: bool = False
) -> tuple[list[Gap | None], list[bool]]:
    """The gap at the start and at the end, and whether each is on a curve."""
    places = [Place.of(part.box) for part in parts]
    line = Place.spanning(places)
    outer = [places[-end]._replace(direction=line.direction, height=line.height) for end in (0, 1)]
    edges = [_frame_cut(outer[end], end, END_ROOM, surface.size) for end in (0, 1)]
    for end, part in enumerate((parts[0], parts[-1])):
        outward = facing(line.direction if end else -line.direction)
        if isinstance(part, Gap) and part.edge == outward:
            edges[end] = part
    curves = [None if edges[end] else _curve_cut(parts, end, surface, on_curve) for end in (0, 1)]
    cuts = [edge or curve for edge, curve in zip(edges, curves, strict=True)]
    return cuts, [curve is not None for curve in curves]


def sighted(parts: Sequence[Part], surface: Surface, on_curve: bool = False) -> Sighting:
    """A line of at least one part, as evidence: nothing that is half seen is in it."""
    places = [Place.of(part.box) for part in parts]
    if edge := next(filter(None, (side_cut(place, surface.size) for place in places)), None):
        return Sighting((), (Gap(Place.spanning(places).box, edge), None))
    cuts, curved = _cuts(parts, surface, on_curve)
    kept = [part for part in parts if isinstance(part, Word) or not part.edge]
    for end in (0, 1):
        kept = _trimmed(kept, end, curved[end]) if cuts[end] else kept
    if not kept:
        edge = next((cut.edge for cut in cuts if cut), None)
        return Sighting((), (Gap(Place.spanning(places).box, edge), None), any(curved))
    return Sighting(tuple(kept), (cuts[0], cuts[1]), any(curved))


def hidden_side(block: Block, size: Size) -> Edge | None:
    """The edge that may hide more of a paragraph: its sentence runs on, with no room for a line."""
    first, last = block.lines[0], block.lines[-1]
    if len(block.lines) < PROSE_LINES or len(block.words) < PROSE_WORDS * len(block.lines):
        return None
    for line, down, runs_on in (
        (last, 1j, last.text[-1] not in ".!?"),
        (first, -1j, first.text[0].islower()),
    ):
        place, height = Place.of(line.box), max(Place.of(part.box).height for part in line.parts)
        edge = facing(place.direction * down)
        if runs_on and 0 < rooms(place.centre, size)[edge] < (0.5 + LINE_ROOM) * height:
            return edge
    return None


def marked(parts: Sequence[Part], surface: Surface) -> list[Part]:
    """A line of at least one part, with all its words, and a gap at each end that is cut."""
    (before, after), _ = _cuts(parts, surface)
    inner = [part for part in parts if part is not before and part is not after]
    return [part for part in (before, *inner, after) if part]
