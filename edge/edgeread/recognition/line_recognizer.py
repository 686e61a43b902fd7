"""The line recognizer: Yang's sliding window, computed once for a whole line and read with CTC."""

from dataclasses import dataclass, field

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.core.models import Model, fastest_form
from edgeread.errors import ModelError
from edgeread.language.scripts import ARABIC, DEVANAGARI, HAN, HANGUL, THAI
from edgeread.recognition import marks, recutting
from edgeread.recognition.confidence import CONTEXT, METADATA_KEY, PEAK, Confidence, LineEvidence
from edgeread.recognition.ctc import Decoder
from edgeread.recognition.interface import Expectation, Extent, Token, Transcript, is_number
from edgeread.recognition.lookalikes import SharedDecoder
from edgeread.recognition.recutting import SLACK, Cut, Framing
from edgeread.recognition.reviewing import Reviews
from edgeread.recognition.selection import LEAST_ALONE, SURELY_PRINT, with_unread_ends
from edgeread.results import GAP
from edgeread.scene import Scene

ROWS, STRIDE = 32, 4
INPUTS = (f"strips-{ROWS}",)
NAMED_SCRIPTS = (HANGUL, HAN, ARABIC, DEVANAGARI, THAI)  # the kinds that follow "mirrored"
END_MARGIN = 0.45  # in text heights, which recovers letters that detection missed
# Above and below. Small print is measured generously, and has no detail to spare for a margin.
# Tiny print needs more, as a pixel's error clips it.
MARGIN, SMALL_MARGIN, TINY_MARGIN = 0.2, 0.11, 0.27
SMALL, TINY = 22, 9  # pixels
STRETCH = 0.95  # narrower strips are cheaper, but crowd the characters and need more second cuts
WIDER = 1.15  # a stretch that moves every character against the network's columns
MIN_HEIGHT = 4.5  # pixels
CLOSE_FRAMING, SOFT_FRAMING = Framing(margin=0.07, pitch=16), Framing(0.2, 15, blur=3)
DOTTED = 20  # pixels: a lower view is too coarse to show the dots of its letters
STAMP_DIGITS = 4  # in the shortest date
# Room for a point and an outer sign, and no following of raised digits as if they were a slope.
NUMBER_FRAMING = Framing(margin=0.12, pitch=18, ends=0.7, stiffness=2)
HOPELESS = 0.6  # the probability of being print below which a word isn't worth a second cut
LONG_CODE, PLAIN = 8, 0.4  # characters, and the probability that each of them has


def first_view(line: Bands) -> Bands:
    """One line with the margins that it is first read with."""
    height = line.start_height[0]
    margin = TINY_MARGIN if height < TINY else SMALL_MARGIN if height < SMALL else MARGIN
    return line.padded(END_MARGIN, margin)


def _token(text: str, extent: Extent, right: float, printed: float, peak: float) -> Token:
    """`peak` is the probability of its weakest character.

    A long code is seldom surely right. If each character is plain, a warning beats silence.
    """
    if text == GAP:
        return Token(text, 0.0, extent, peak)
    plain = peak > PLAIN and printed > SURELY_PRINT
    if right < LEAST_ALONE and plain and len(text) >= LONG_CODE and is_number(text):
        right = LEAST_ALONE
    return Token(text, right, extent, printed)


def _may_be_dotted(read: Transcript) -> bool:
    """Coders and impact printers print dates, lots and prices. Blurring every line is too slow."""
    digits = sum(map(str.isdigit, "".join(token.text for token in read.tokens)))
    return digits >= STAMP_DIGITS and read.view.start_height[0] >= DOTTED


def shipped_model() -> Model:
    return fastest_form("recognizer")


def confidence_for(model: Model) -> Confidence:
    """A model's own or, if it was never calibrated, that of the shipped recognizer."""
    confidence = Confidence.stored_in(model) or Confidence.stored_in(shipped_model())
    if confidence is None:
        raise ModelError(f"{shipped_model().path}: has no {METADATA_KEY}")
    return confidence


@dataclass(frozen=True)
class LineRecognizer:
    model: Model = field(default_factory=shipped_model)
    second_cuts: tuple[Framing, ...] = (CLOSE_FRAMING, SOFT_FRAMING)  # tried on doubtful words
    sure: float = 0.8  # the confidence from which a word needs no second cut
    sure_number: float = 0.94  # higher, because a crowded point or an outer sign is easily lost
    recut_height: float = 12  # smaller print is doubtful for lack of pixels, which no cut mends
    reviews: Reviews = Reviews()
    decoder: Decoder = field(init=False)
    confidence: Confidence = field(init=False)

    def __post_init__(self) -> None:
        alphabet = self.model.require("recognizer", INPUTS).metadata["edgeread.alphabet"]
        shared = self.model.metadata.get("edgeread.lookalikes", "").split()
        decoder = SharedDecoder(alphabet, shared) if shared else Decoder(alphabet)
        object.__setattr__(self, "decoder", decoder)
        object.__setattr__(self, "confidence", confidence_for(self.model))

    def cut(
        self,
        scene: Scene,
        view: Bands,
        expected: Expectation,
        stretch: float = STRETCH,
        context: Floats | None = None,
        blur: int = 0,
    ) -> Cut:
        """One reading of a view. `context` is for words whose neighbours lie outside it."""
        width = view.strip_width(stretch * ROWS, 2 * STRIDE, ROWS)
        strip = recutting.softened(scene.cut(view, ROWS, np.array([width]))[0], blur)
        probabilities, edges, kinds = (output[0] for output in self.model.run(strip[None, None]))
        texts, columns, starts, evidence = self.decoder.words(probabilities, expected)
        if context is not None:
            evidence[:, CONTEXT] = context
        upright, upside_down, other_script, *more = kinds.tolist()
        mirrored, named = sum(more[:1]), tuple(zip(NAMED_SCRIPTS, more[1:], strict=False))
        other_script += sum(more[1:])
        line = LineEvidence.of(float(view.score[0]), float(view.start_height[0]), 1 - upright)
        extents = _native.word_extents(edges, columns, starts, aspect=STRIDE / ROWS, slack=SLACK)
        trust, peaks = self.confidence(evidence, line), evidence[:, PEAK].tolist()
        tokens = [
            _token(text, extent, *judged, peak)
            for text, extent, judged, peak in zip(
                texts, extents.tolist(), trust, peaks, strict=True
            )
        ]
        transcript = Transcript(
            view, tokens, upside_down, other_script, mirrored, scripts=named, roomy=True
        )
        return Cut(transcript, columns, starts, edges, evidence, line, strip)

    def _reviewed(self, scene: Scene, view: Bands, expected: Expectation) -> Cut:
        """The reading of a view or, if that is poor, of a better one."""
        best = first = self.cut(scene, view, expected)
        if recutting.skips_print(first):
            wider = self.cut(scene, view, expected, WIDER)
            if recutting.reads_more(wider.transcript, first.transcript):
                best = wider
        for review in self.reviews.views:
            if not self.reviews.wanted(best.transcript):
                break
            if other_view := review(scene, first.transcript):
                other = self.cut(scene, other_view, expected)
                if self.reviews.admits(best.transcript, other.transcript):
                    best = recutting.better(best, other, whole=False)
        return best

    def _doubts(self, token: Token, large: bool) -> bool:
        if token.printed < HOPELESS or token.text == GAP:
            return False
        number = is_number(token.text) or token.text == "%"  # which a small ¾ passes for
        if token.confidence >= self.sure:
            return token.confidence < self.sure_number and number
        return large or number

    def _cut_again(
        self, scene: Scene, line: Cut, span: range, expected: Expectation, large: bool
    ) -> Transcript:
        """The best reading of some of a line's words."""
        best, whole = recutting.part(line, span), len(span) == len(line.transcript.tokens)
        context = None if whole else line.evidence[span.start, CONTEXT]
        for turn, framing in enumerate(self.second_cuts):
            doubted = [token for token in best.transcript.tokens if self._doubts(token, large)]
            if not doubted or (framing.blur and not _may_be_dotted(line.transcript)):
                break
            if not turn and any(is_number(token.text) for token in doubted):
                framing = NUMBER_FRAMING
            view, stretch = recutting.refitted(best, framing, ROWS)
            other = self.cut(scene, view, expected, stretch, context, framing.blur)
            other = recutting.trimmed(other, framing, line.transcript.tokens, span)
            best = recutting.better(best, other, whole)
        return best.transcript

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        view = first_view(line)
        if line.start_height[0] < MIN_HEIGHT:
            return Transcript(view, [])
        transcript = self.read_view(scene, view, expected)
        if longer := recutting.lengthened(transcript):
            transcript = recutting.fuller(transcript, self.read_view(scene, longer, expected))
        tokens = marks.with_cents(marks.without_stray_dots(transcript.tokens))
        tokens = marks.with_spaced_words(tokens, expected.prior)
        if marks.is_mirrored(tokens, expected.prior):
            return transcript._replace(mirrored=1.0)
        return with_unread_ends(transcript._replace(tokens=tokens))

    def read_view(self, scene: Scene, view: Bands, expected: Expectation) -> Transcript:
        """Read a band that already has its margins, and its doubtful words again."""
        first = self._reviewed(scene, view, expected)
        result, large = first.transcript, view.start_height[0] >= self.recut_height
        doubted = [self._doubts(token, large) for token in result.tokens]
        if not any(doubted) or result.meaningless > recutting.MEANINGLESS:
            return result
        for span in reversed(recutting.spans(result.tokens, doubted)):
            again = self._cut_again(scene, first, span, expected, large)
            result = again if len(span) == len(doubted) else recutting.spliced(result, span, again)
        return result
