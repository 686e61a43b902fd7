"""Made-up tokens and views, for tests of what is done with a reading."""

from edgeread.core.bands import Bands
from edgeread.language.prior import prior_for
from edgeread.recognition.interface import Expectation, Token

NO_PRIOR = Expectation(prior_for("none"))
VIEW = Bands.of((0, 10), (200, 10), 20)


def tokens(*items):
    """Each item is a text, or a text with its confidence and its probability of being print."""
    full = [(item, 0.99, 1) if isinstance(item, str) else item for item in items]
    step = 1 / len(full)
    return [
        Token(text, right, (n * step, 0, (n + 0.5) * step, 1), printed)
        for n, (text, right, printed) in enumerate(full)
    ]


def texts(found):
    return " ".join(token.text for token in found)
