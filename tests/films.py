"""Stand-ins for a camera and a reader, for the tests of the live loop."""

from dataclasses import replace

from edgeread import Reader, presets
from edgeread.live.capture.feeds import Recording


class Directed(Recording):
    """A film that counts as a live camera, and does things at given frames."""

    live = True

    def __init__(self, frames, actions):
        super().__init__(frames)
        self.actions = actions

    def take(self):
        frame = super().take()
        self.actions.get(round(frame.time * 15), lambda: None)()
        return frame


def counting_reader():
    """A reader, and the list of the lines that it recognizes."""
    preset, lines = presets.default(), []

    def recognizer(scene, line, expected):
        lines.append(line)
        return preset.recognizer(scene, line, expected)

    return Reader(replace(preset, recognizer=recognizer)), lines
