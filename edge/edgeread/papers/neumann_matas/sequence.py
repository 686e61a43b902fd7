"""Section 3.4 as a recognizer: build a line's graphs, take the best path, and judge its words."""

import json

import numpy as np

from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.papers.neumann_matas.graph import END_MARGIN, MARGIN, cut_strip, graphs_of
from edgeread.papers.neumann_matas.knn import Templates
from edgeread.papers.neumann_matas.path import Weights, best_route, transitions
from edgeread.papers.neumann_matas.words import Evidence, evidence, split
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.scene import Scene

# Probabilities that a word is text. Clutter seldom shares a line with a clear word.
CLEARLY_TEXT, LEAST_ALONE, LEAST_IN_COMPANY = 0.75, 0.15, 0.0375
MOST_LOG_ODDS = 50  # keeps the exponential finite


class SequenceRecognizer:
    def __init__(self, model: Model) -> None:
        self.templates = Templates(model)
        self.weights = Weights(*json.loads(model.metadata["edgeread.weights"]))
        # Logistic weights on a word's evidence: that it is text at all, and that it is read right.
        self.judgement = np.array(json.loads(model.metadata["edgeread.judgement"]))

    def words(self, scene: Scene, line: Bands, expected: Expectation) -> tuple[Transcript, Floats]:
        """Every word on the best path, and a row of `Evidence` on each."""
        view, alphabet = line.padded(along=END_MARGIN, across=MARGIN), self.templates.alphabet
        strip = cut_strip(scene, view)
        tokens, rows = [], []
        if graphs := graphs_of(self.templates, strip):
            allowed = np.array([c in (expected.characters or alphabet) for c in alphabet])
            route = best_route(graphs, self.weights, transitions(alphabet, expected.prior), allowed)
            height, width = strip.shape
            for word in split(route):
                text = "".join(alphabet[index] for index in route.graph.classes[word.nodes])
                extent = word.box * route.graph.scale / (width, height, width, height)
                tokens.append(Token(text, 1, tuple(extent)))
                rows.append(evidence(route, word, text, expected.prior, float(line.score[0])))
        return Transcript(view, tokens), np.array(rows).reshape(-1, len(Evidence._fields))

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        transcript, rows = self.words(scene, line, expected)
        log_odds = (rows @ self.judgement.T).clip(-MOST_LOG_ODDS, MOST_LOG_ODDS)
        is_text, is_right = (1 / (1 + np.exp(-log_odds))).T
        least = LEAST_IN_COMPANY if (is_text > CLEARLY_TEXT).any() else LEAST_ALONE
        kept = [
            transcript.tokens[index]._replace(confidence=float(is_right[index]))
            for index in np.flatnonzero(is_text > least)
        ]
        return transcript._replace(tokens=kept, vetted=True)
