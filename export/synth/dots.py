"""Print made of separate dots, as ink-jet coders stamp dates and as LED signs show them."""

import random

import cv2
import numpy as np

from export.synth.camera import clouds
from export.synth.typeset import BASELINE, HEIGHT, MARGIN, SetLine

ROWS, COLUMNS = 7, 5
# Each character's forms. A form has a base-32 digit for each row, whose bits are its five dots.
FORMS = {
    "0": "ehhhhhe ehhhhhe ehjlphe 4ahhha4 vhhhhhv",
    "1": "4c4444e 4c4444e 4c44444 4ck444v",
    "2": "eh1248v eh1eggv eh168gv",
    "3": "v2421he eh161he u11e11u",
    "4": "26aiv22 iiiiv22",
    "5": "vgu11he vggu11u",
    "6": "68guhhe ehguhhe egguhhe",
    "7": "v124888 v1248gg v112444",
    "8": "ehhehhe",
    "9": "ehhf12c ehhf1he ehhf11e",
    "A": "ehhvhhh 4ahhvhh ehhhvhh",
    "B": "uhhuhhu u99e99u",
    "C": "ehggghe fgggggf",
    "D": "uhhhhhu sihhhis u99999u",
    "E": "vgguggv",
    "F": "vgguggg",
    "G": "ehgnhhf ehggjhe",
    "H": "hhhvhhh",
    "I": "e44444e",
    "J": "72222ic 11111he",
    "K": "hikokih",
    "L": "ggggggv",
    "M": "hrllhhh hrlhhhh",
    "N": "hhpljhh hpljhhh",
    "O": "ehhhhhe",
    "P": "uhhuggg",
    "Q": "ehhhlid",
    "R": "uhhukih",
    "S": "fgge11u ehge1he",
    "T": "v444444",
    "U": "hhhhhhe",
    "V": "hhhhha4 hhhaa44",
    "W": "hhhllla hhhllrh",
    "X": "hha4ahh",
    "Y": "hha4444 hhha444",
    "Z": "v1248gv",
    ".": "00000cc 0000004",
    ":": "0cc0cc0 0040400",
    "/": "01248g0 11248gg",
    "-": "000v000 000e000",
}


def _lit(form: str) -> list[tuple[int, int]]:
    rows = [int(digit, 32) for digit in form]
    return [(x, y) for y in range(ROWS) for x in range(COLUMNS) if rows[y] >> (COLUMNS - 1 - x) & 1]


def ink_jet(rng: random.Random, text: str) -> SetLine:
    """The dots wander, lean and at times go missing, as the packet passes under the nozzle."""
    text = "".join(c for c in text if c in FORMS or c == " ").strip() or "0"
    down, across = 4.0, rng.uniform(2.6, 5)
    advance, lean = across * rng.choice((6, 6, 6, 7, 8)), rng.gauss(0, 0.1)
    jitter, missing = rng.uniform(0, 0.45), rng.choice((0, 0, 0.02, 0.05))
    forms = {
        character: _lit(rng.choice(FORMS[character].split()))
        for character in sorted(set(text) - {" "})
    }
    ink = np.zeros((HEIGHT, round(2 * MARGIN + len(text) * advance)), np.uint8)
    wave = clouds(rng, 1, ink.shape[1], 60)[0] * rng.uniform(0, 1.5)
    radius, boxes = rng.uniform(0.7, 2.1), []
    for place, character in enumerate(text):
        if character == " ":
            continue
        left = MARGIN + place * advance
        top = BASELINE - ROWS * down + 2 + float(wave[int(left)])
        dots = [
            (left + x * across - lean * (y - 3) * down, top + y * down) for x, y in forms[character]
        ]
        for x, y in dots:
            if rng.random() >= missing or len(dots) < 6:
                # OpenCV takes positions in sixteenths of a pixel.
                centre = round(16 * rng.gauss(x, jitter)), round(16 * rng.gauss(y, jitter))
                cv2.circle(ink, centre, round(16 * radius), 255, -1, cv2.LINE_AA, 4)
        boxes.append((*(np.min(dots, 0) - radius), *(np.max(dots, 0) + radius)))
    return SetLine(text, ink, np.array(boxes, np.float32))
