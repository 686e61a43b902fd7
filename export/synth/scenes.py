"""Synthetic training scenes: signs over photo backgrounds, with an exact mask of the ink."""

import random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.datasets import Label, rectangle
from export.synth.camera import Backgrounds, Pixels, clouds, motion_blur, noise
from export.synth.finishes import restyle
from export.synth.fonts import CAP_HEIGHT
from export.synth.phrases import DISPLAY_SHAPES
from export.synth.typeset import HEIGHT, MARGIN, SetLine, Typesetter

SIZE = (350, 512)  # the working size, so that the mask fits the plane that is searched


class SyntheticScene(NamedTuple):
    pixels: NDArray[np.uint8]
    labels: list[Label]
    ink: NDArray[np.float32]  # coverage: positive for light print, negative for dark


def _sign(rng: random.Random, lines: list[SetLine]) -> tuple[Pixels, list[Label]]:
    """The lines one under another, and a label for each word."""
    pitch = round(CAP_HEIGHT * rng.uniform(1.3, 2.1))
    width = max(line.ink.shape[1] for line in lines)
    ink, labels = np.zeros((HEIGHT + pitch * (len(lines) - 1), width), np.uint8), []
    alignment = rng.choice((0, 0.5))
    for row, line in enumerate(lines):
        x, y = int((width - line.ink.shape[1]) * alignment), row * pitch
        window = ink[y : y + HEIGHT, x : x + line.ink.shape[1]]
        np.maximum(window, line.ink, out=window)
        words = line.text.split()
        pieces = np.split(line.boxes, np.cumsum(list(map(len, words)))[:-1])
        for word, boxes in zip(words, pieces, strict=True):
            quad = rectangle(*boxes[:, :2].min(0), *boxes[:, 2:].max(0)) + np.array((x, y), "f4")
            if any(map(str.isalnum, word)):
                labels.append(Label(word, quad))
    return ink, labels


def _fittings(rng: random.Random, layer: Pixels, panel: Pixels, quad: Pixels) -> None:
    """A short label is often on a tight or round plate, or beside a button."""
    (left, top), (right, bottom), draw = quad[0].astype(int), quad[2].astype(int), rng.random()
    middle, room = ((left + right) // 2, (top + bottom) // 2), rng.randint(3, 12)
    if draw < 0.5:
        panel[:] = 0
    if draw < 0.25:
        panel[max(top - room, 0) : bottom + room, left - room : right + room] = 1
    elif draw < 0.5:
        radius = int(np.hypot(right - left, bottom - top) / 2) + room
        cv2.circle(panel, middle, radius, 1.0, -1)
        cv2.circle(layer, middle, radius, rng.choice((0, 1.0)), rng.randint(1, 4))
    elif draw < 0.75:
        centre = rng.choice((left - room - 19, right + room + 19)), middle[1]
        for radius in (19, 15, rng.randint(3, 12)):
            cv2.circle(layer, centre, radius, rng.uniform(-0.8, 1.2), -1)


def _pose(rng: random.Random, shape: tuple[int, ...], scale: float) -> Pixels:
    """Where the corners of a sign fall in the scene."""
    height, width = shape[0] * scale, shape[1] * scale * 2 ** rng.triangular(-0.7, 0.4, 0)
    quad = rectangle(-width / 2, -height / 2, width / 2, height / 2)
    oblique = rng.random() < 0.35
    quad[:, 1] *= 1 + np.array((1, -1, -1, 1)) * rng.gauss(0, 0.1 if oblique else 0.02)
    quad[:, 1] += quad[:, 0] * rng.gauss(0, 0.13 if oblique else 0.01)
    angle = rng.gauss(0, 0.2 if rng.random() < 0.2 else 0.03) + np.pi * (rng.random() < 0.1)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    quad = quad @ turn
    room = (np.array(SIZE[::-1]) / 2 - np.abs(quad).max(0) + MARGIN * scale * 0.6).clip(0)
    place = [
        side / 2 + rng.uniform(-1, 1) * free for side, free in zip(SIZE[::-1], room, strict=True)
    ]
    return np.asarray(quad + place, np.float32)


class SceneMaker:
    def __init__(self, typesetter: Typesetter, backgrounds: Backgrounds) -> None:
        self.typesetter, self.backgrounds = typesetter, backgrounds

    def _line(self, rng: random.Random) -> SetLine:
        draw = rng.random()
        if draw < 0.04:
            return self.typesetter.other_script(rng)
        if draw < 0.16:
            return self.typesetter.printed(rng, rng.choice("0123456789" * 3 + "ABCDEFGHKMPRSW"))
        if draw < 0.2:
            return self.typesetter.display(rng, self.typesetter.phrases.fill(rng, DISPLAY_SHAPES))
        if draw < 0.23:
            return self.typesetter.matrix(rng, f"{rng.randrange(10**4)}/{rng.randrange(100)}")
        return self.typesetter.line(rng, rng.choice((1, 1, 1, 2, 2, 3, 5)))

    def _place(self, rng: random.Random, scene: SyntheticScene, taken: Pixels, most: float) -> None:
        ink, labels = _sign(rng, [self._line(rng) for _ in range(rng.choice((1, 1, 1, 2, 3, 5)))])
        scale = min(5 * (most / 5) ** rng.random() / CAP_HEIGHT, 540 / ink.shape[1], 370 / len(ink))
        quad = _pose(rng, ink.shape, scale)
        (left, top), (right, bottom) = quad.min(0).astype(int).clip(0), quad.max(0).astype(int)
        window = np.s_[top:bottom, left:right]
        if taken[window].any() or not taken[window].size:
            return
        taken[window] = True
        view = cv2.getPerspectiveTransform(rectangle(0, 0, *ink.shape[::-1]), quad)
        shift = np.array([[1, 0, 0.5 - left], [0, 1, 0.5 - top], [0, 0, 1]])
        to_window = shift @ view @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        to_window[:2] -= to_window[2]  # between pixel corners and OpenCV's pixel centres
        panel, inset = np.zeros(ink.shape, np.float32), rng.randint(5, MARGIN - 6)
        panel[max(inset - 26, 0) : len(ink) - max(inset - 26, 0), inset:-inset] = 1
        styled = restyle(rng, ink)
        if len(labels) == 1 and len(labels[0].text) < 4:
            _fittings(rng, styled, panel, labels[0].quad)
        layers = np.dstack([styled, ink / np.float32(255), panel])
        smooth = cv2.GaussianBlur(layers, (0, 0), 0.4 / scale) if scale < 0.8 else layers
        size = taken[window].shape[::-1]
        layer, coverage, backing = cv2.split(cv2.warpPerspective(smooth, to_window, size))
        if scale > 1.5:  # enlarged glyphs would otherwise always be soft
            layer = ((np.abs(layer) - 0.5) * rng.uniform(1, scale) + 0.5).clip(0, 1) * np.sign(
                layer
            )
        ground, contrast = scene.pixels[window], rng.uniform(25, 190)
        sign = rng.choice((-1, 1))
        dark = rng.uniform(10, 245 - contrast)
        base, opacity = dark + contrast * (sign < 0), backing * min(rng.uniform(0.7, 1.6), 1)
        ground += opacity * (base - ground) + sign * contrast * layer
        scene.ink[window] = sign * coverage
        for text, corners in labels:
            scene.labels.append(Label(text, cv2.perspectiveTransform(corners[None], view)[0]))

    def _ground(self, rng: random.Random) -> Pixels:
        """Mostly a photo; at times dense speckle, as of gravel, foliage or a noisy sensor."""
        ground = self.backgrounds.window(rng, *SIZE)
        if rng.random() < 0.1:
            ground += rng.uniform(15, 70) * clouds(rng, *SIZE, rng.uniform(1, 4))
        return ground

    def scene(self, rng: random.Random) -> SyntheticScene:
        scene = SyntheticScene(self._ground(rng), [], np.zeros(SIZE, np.float32))
        taken = np.zeros(SIZE, bool)
        for most in (160, 60, 40, 30, 30, 20, 20, 20, 14, 14):
            self._place(rng, scene, taken, most)
        pixels: Pixels = scene.pixels * (
            1 + rng.uniform(0, 0.2) * clouds(rng, *SIZE, rng.uniform(60, 300))
        )
        if rng.random() < 0.25:
            pixels = motion_blur(rng, pixels, rng.uniform(1.5, 4))
        pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.2, 0.9))
        pixels = np.add(pixels, noise(rng, *SIZE) * (5 * rng.random() ** 2))
        return scene._replace(pixels=pixels.clip(0, 255).astype(np.uint8))
