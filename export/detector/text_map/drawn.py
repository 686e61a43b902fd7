"""Drawn scenes for the text map: sheets that are bent, lit, set among photos and photographed."""

import random
from typing import NamedTuple

import cv2
import numpy as np

from export.datasets import Crop, rectangle
from export.detector.text_map.displays import display_sheet
from export.detector.text_map.examples import Example, Kind, example_of, ink_quad, segments_of
from export.detector.text_map.sheets import Sheet, SheetMaker
from export.synth.camera import Backgrounds, Pixels, clouds, motion_blur, noise
from export.synth.finishes import restyle
from export.synth.fonts import CAP_HEIGHT

SIDE = 512
PAGE_SIDE = 900  # of a page's sheet, which about fills the scene


class Print(NamedTuple):
    """A sheet's layers, and the corners of its lines' pieces."""

    layers: Pixels  # the print as signed contrast, and the panel that it is on
    quads: Pixels


def arched(rng: random.Random, flat: Print) -> Print:
    """Along an arc of a circle, bowed up or down."""
    height, width = flat.layers.shape[:2]
    radius = max(width / rng.uniform(0.4, 2.6), 1.3 * height) * rng.choice((1, 1, -1))

    def forward(points: Pixels) -> Pixels:
        angle, reach = (points[..., 0] - width / 2) / radius, radius + height / 2 - points[..., 1]
        return np.stack([reach * np.sin(angle), -reach * np.cos(angle)], -1)

    outline = forward(np.array([(x, y) for x in np.linspace(0, width, 9) for y in (0, height)]))
    corner = outline.min(0)
    across, down = (outline.max(0) - corner).astype(int) + 1
    x, y = np.meshgrid(np.arange(across) + corner[0], np.arange(down) + corner[1])
    sign = np.sign(radius)
    source_x = np.arctan2(sign * x, -sign * y) * radius + width / 2
    source_y = radius + height / 2 - sign * np.hypot(x, y)
    layers = cv2.remap(flat.layers, source_x.astype("f4"), source_y.astype("f4"), cv2.INTER_LINEAR)
    return Print(layers, forward(flat.quads) - corner)


def waved(rng: random.Random, flat: Print) -> Print:
    """As a page that curls, or was folded."""
    height, width = flat.layers.shape[:2]
    columns = np.arange(width, dtype=np.float32)
    period = width * rng.uniform(0.5, 2)
    drop = (
        np.sin(columns * (2 * np.pi / period) + rng.uniform(0, 7)) * period * rng.uniform(0, 0.04)
    )
    drop += np.abs(columns - rng.uniform(0, width)) * rng.gauss(0, 0.05)
    drop -= drop.mean()
    x, y = np.meshgrid(columns, np.arange(height, dtype=np.float32))
    quads = flat.quads.copy()
    quads[..., 1] += np.interp(quads[..., 0], columns, drop)
    return Print(cv2.remap(flat.layers, x, (y - drop).astype("f4"), cv2.INTER_LINEAR), quads)


def _pose(rng: random.Random, shape: tuple[int, ...], scale: float, tilt: float) -> Pixels:
    """Where the corners of a sheet fall in the scene."""
    height, width = shape[0] * scale, shape[1] * scale * 2 ** rng.triangular(-0.7, 0.4, 0)
    quad = rectangle(-width / 2, -height / 2, width / 2, height / 2)
    tilt *= 1 if rng.random() < 0.35 else 0.15
    quad[:, 1] *= 1 + np.array((1, -1, -1, 1)) * rng.gauss(0, 0.1 * tilt)
    quad[:, 1] += quad[:, 0] * rng.gauss(0, 0.18 * tilt)
    room = (SIDE / 2 - np.abs(quad).max(0)).clip(0)
    return np.asarray(quad + [SIDE / 2 + rng.uniform(-1, 1) * free for free in room], np.float32)


class Canvas:
    """A scene that is being drawn."""

    def __init__(self, ground: Pixels) -> None:
        self.pixels = ground
        self._taken = np.zeros(ground.shape, bool)
        self._segments = [segments_of(np.empty((0, 4, 2)), Kind.DRAWN)]

    def add(self, sheet: Print, kind: Kind, quad: Pixels, shade: float, contrast: float) -> None:
        """Paint the sheet's panel in a shade, and its print with a contrast, if there is room."""
        (left, top), (right, bottom) = quad.min(0).astype(int).clip(0), quad.max(0).astype(int)
        window = np.s_[top:bottom, left:right]
        if self._taken[window].any() or not self._taken[window].size or not len(sheet.quads):
            return
        self._taken[window] = True
        height, width = sheet.layers.shape[:2]
        view = cv2.getPerspectiveTransform(rectangle(0, 0, width, height), quad)
        shift = np.array([[1, 0, -0.5 - left], [0, 1, -0.5 - top], [0, 0, 1]])
        to_window = shift @ view @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
        scale = (bottom - top) / height
        layers = cv2.blur(sheet.layers, (3, 3)) if scale < 0.45 else sheet.layers
        size = self._taken[window].shape[::-1]
        layer, panel = cv2.split(cv2.warpPerspective(layers, to_window, size))
        self.pixels[window] += panel * (shade - self.pixels[window]) + contrast * layer
        corners = cv2.perspectiveTransform(sheet.quads.reshape(1, -1, 2).astype("f4"), view)
        self._segments.append(segments_of(corners.reshape(-1, 4, 2), kind))

    def photograph(self, rng: random.Random, weight: float = 1) -> Example:
        light = clouds(rng, SIDE, SIDE, rng.uniform(50, 300))
        if rng.random() < 0.2:  # the hard edge of a shadow
            light = (light * 8).clip(-1, 1)
        pixels: Pixels = self.pixels * (1 + rng.uniform(0, 0.22) * light)
        pixels *= 262 / max(float(np.percentile(pixels[::8, ::8], 99)), 262)  # little burns out
        if rng.random() < 0.2:
            pixels = motion_blur(rng, pixels, rng.uniform(1.5, 5))
        pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.2, 1.1))
        pixels = pixels + noise(rng, SIDE, SIDE) * (6 * rng.random() ** 2)
        segments = np.concatenate(self._segments)
        return example_of(pixels.clip(0, 255).astype(np.uint8), segments, weight=weight)


def _print_of(sheet: Sheet, layer: Pixels, opacity: float) -> Print:
    quads = np.array(sheet.pieces, np.float32).reshape(-1, 4, 2)
    return Print(cv2.merge([layer, np.full(layer.shape, opacity, np.float32)]), quads)


def _shades(rng: random.Random, contrast: float, light_print: bool) -> tuple[float, float]:
    """A panel's shade, and the signed contrast of the print on it."""
    dark = rng.uniform(5, 250 - contrast)
    return (dark, contrast) if light_print else (dark + contrast, -contrast)


def _masonry(rng: random.Random) -> Pixels:
    height = rng.randint(8, 44)
    width, joint = round(height * rng.uniform(1, 3.4)), rng.randint(1, 1 + height // 6)
    y, x = np.indices((SIDE, SIDE))
    x += y // height % 2 * rng.choice((0, width // 2, width // 2))
    shades = noise(rng, SIDE, SIDE)[y // height, x // width] * rng.uniform(2, 25)
    joints = (y % height < joint) | (x % width < joint)
    ground = np.where(joints, rng.uniform(20, 235), shades + rng.uniform(50, 200))
    return ground.astype(np.float32)


def _halftone(rng: random.Random, photo: Pixels) -> Pixels:
    """As a press prints a photo, and at times as a scanner then makes it black or white."""
    y, x = np.indices(photo.shape, np.float32) * (2 * np.pi / rng.uniform(2.2, 9))
    turn = rng.choice((0, np.pi / 4, np.pi / 4, rng.random()))
    screen = np.sin(x * np.cos(turn) + y * np.sin(turn)) + np.sin(
        y * np.cos(turn) - x * np.sin(turn)
    )
    screen = rng.uniform(0, 0.7) * noise(rng, *photo.shape) + screen * (rng.random() < 0.85)
    dots = (0.5 + rng.choice((1, 20)) * ((photo - 128) / 64 + screen)).clip(0, 1)
    return np.asarray(rng.uniform(5, 60) + dots * rng.uniform(120, 195), np.float32)


class SceneDrawer:
    def __init__(self, sheets: SheetMaker, backgrounds: Backgrounds) -> None:
        self.sheets, self.backgrounds = sheets, backgrounds

    def _canvas(self, rng: random.Random) -> Canvas:
        """Mostly a photo; at times with speckle as of gravel or leaves, railings or a screen."""
        ground, draw = self.backgrounds.window(rng, SIDE, SIDE), rng.random()
        if draw < 0.15:
            ground += rng.uniform(15, 60) * clouds(rng, SIDE, SIDE, rng.uniform(1.5, 7))
        elif draw < 0.25:
            blobs = clouds(rng, SIDE, SIDE, rng.uniform(3, 14)) + clouds(rng, SIDE, SIDE, 3) / 3
            ground += rng.uniform(20, 70) * (blobs * 5 - rng.uniform(0, 4)).clip(-1, 1)
        elif draw < 0.33:
            across, down = (np.sin(np.arange(SIDE) / rng.uniform(1, 6)) for _ in range(2))
            grid = np.outer(down > rng.uniform(-1, 0.5), across > rng.uniform(-0.7, 0.7))
            ground += rng.uniform(-90, 90) * grid * (clouds(rng, SIDE, SIDE, 200) > 0)
        elif draw < 0.39:
            ground = _halftone(rng, cv2.blur(ground, (5, 5)))
        return Canvas(ground)

    def _add_sign(self, rng: random.Random, canvas: Canvas, tallest: float) -> None:
        stacked = rng.random() < 0.04
        sheet = self.sheets.stacked(rng) if stacked else self.sheets.sign(rng)
        opacity = min(rng.uniform(0.45, 1.6), 1) if rng.random() < 0.85 else 0
        sign = _print_of(sheet, restyle(rng, sheet.ink), opacity)
        if not stacked and rng.random() < 0.14:
            sign = arched(rng, sign)
        scale = min(
            11 * (tallest / 11) ** rng.random() ** 0.7 / CAP_HEIGHT, 520 / max(sign.layers.shape)
        )
        contrast = rng.uniform(20 if opacity == 1 else 55, 190)
        shade, contrast = _shades(rng, contrast, rng.random() < 0.5)
        quad = _pose(rng, sign.layers.shape, scale, tilt=1)
        if not opacity:  # straight on the photo, where it has to stand out
            x, y = quad.mean(0).astype(int).clip(0, SIDE - 1)
            contrast = rng.uniform(70, 150) * (1 if canvas.pixels[y, x] < 128 else -1)
        canvas.add(sign, Kind.DRAWN, quad, shade, contrast)

    def signs(self, rng: random.Random) -> Example:
        canvas = self._canvas(rng)
        for tallest in (130, 60, 40, 30, 30, 24, 20, 20, 16):
            self._add_sign(rng, canvas, tallest)
        return canvas.photograph(rng)

    def scattered(self, rng: random.Random) -> Example:
        """Ink-jet dots and widely spaced letters, often on bricks or tiles, which aren't text."""
        canvas = self._canvas(rng) if rng.random() < 0.5 else Canvas(_masonry(rng))
        for draw in rng.choices((self.sheets.inkjet, self.sheets.sparse), k=6):
            sheet = draw(rng)
            flat = _print_of(sheet, sheet.ink * np.float32(1 / 255), 1)
            scale = min(rng.uniform(0.5, 1.4), 600 / sheet.ink.shape[1])
            shades = _shades(rng, rng.uniform(50, 220), rng.random() < 0.3)
            canvas.add(flat, Kind.DRAWN, _pose(rng, sheet.ink.shape, scale, tilt=0.6), *shades)
        return canvas.photograph(rng)

    def collage(self, rng: random.Random, words: list[Crop]) -> Example:
        """Real cropped words, whose lettering no font has, blended into a photo."""
        canvas = self._canvas(rng)
        for word in rng.sample(words, 12):
            rim = rng.randint(4, 14)
            layer = np.pad(word.pixels * np.float32(1 / 255), rim, "edge")
            panel = cv2.blur(np.pad(np.ones(word.pixels.shape, "f4"), rim), (rim, rim)) * 2
            panel = panel.clip(0, 1)
            flat = Print(cv2.merge([layer * panel, panel]), ink_quad(word)[None] + rim)
            scale = min(rng.uniform(25, 70) / len(word.pixels), 1.3)
            canvas.add(flat, Kind.LABELLED, _pose(rng, layer.shape, scale, tilt=0.5), 0, 255)
        return canvas.photograph(rng)

    def page(self, rng: random.Random) -> Example:
        canvas = self._canvas(rng)
        sheet = (self.sheets.prose if rng.random() < 0.4 else self.sheets.table)(rng, PAGE_SIDE)
        layer = sheet.ink * np.float32(1 / 255)
        if rng.random() < 0.3:  # faded, as thermal print is
            wear = clouds(rng, PAGE_SIDE, PAGE_SIDE, rng.choice((2, 3, 8, 80)))
            layer *= (1 + rng.uniform(0.15, 0.45) * wear).clip(0.15, 1.2)
        if rng.random() < 0.15:  # the other side shows through
            layer += cv2.blur(layer[::-1, ::-1], (7, 7)) * rng.uniform(0.04, 0.15)
        page = _print_of(sheet, layer, 1)
        page = waved(rng, page) if rng.random() < 0.4 else page
        quad = _pose(rng, layer.shape, rng.uniform(0.48, 0.64), tilt=0.4)
        if rng.random() < 0.3:  # a till's narrow letters
            quad[:, 0] = SIDE / 2 + (quad[:, 0] - SIDE / 2) * rng.uniform(0.6, 0.85)
        canvas.add(page, Kind.DRAWN, quad, *_shades(rng, rng.uniform(40, 220), rng.random() < 0.1))
        return canvas.photograph(rng, weight=0.6)  # or its many lines would outweigh the signs

    def _add_display(self, rng: random.Random, canvas: Canvas) -> None:
        sheet = display_sheet(rng, self.sheets.typesetter)
        layer, lit = sheet.ink * np.float32(1 / 255), rng.random() < 0.25
        height, width = layer.shape
        if lit:
            layer = np.maximum(layer, cv2.blur(layer, (11, 11)) * rng.uniform(0, 1.3))
        layer *= (1 + rng.uniform(0, 0.35) * clouds(rng, height, width, 70)).clip(0.3)
        if rng.random() < 0.6:  # the glass reflects the room
            room = cv2.blur(self.backgrounds.window(rng, height, width), (5, 5))
            layer += (room - room.mean()) / (room.std() + 8) * rng.uniform(0.05, 0.5)
        layer += np.linspace(-1, 1, width, dtype="f4") * rng.gauss(0, 0.6)
        shade, contrast = _shades(rng, 12 * 14 ** rng.random(), lit)
        rim = rng.randint(4, 26)
        for thickness in (rng.randint(1, 4), rim):  # the window's edge, and the case
            case = (rng.uniform(0, 255) - shade) / contrast
            layer = np.pad(layer, thickness, constant_values=case)
        display = _print_of(sheet, layer, 1)
        display = display._replace(quads=display.quads + (len(layer) - height) / 2)
        scale = min(rng.uniform(0.35, 0.9), 520 / layer.shape[1])
        canvas.add(display, Kind.DRAWN, _pose(rng, layer.shape, scale, 0.7), shade, contrast)

    def displays(self, rng: random.Random) -> Example:
        canvas = self._canvas(rng)
        for _ in range(7):
            self._add_display(rng, canvas)
        self._add_sign(rng, canvas, 30)
        return canvas.photograph(rng)
