"""Translation by a user's command or callable, which may fail or hang without losing the text."""

import threading
from collections.abc import Callable, Collection
from queue import Empty, SimpleQueue

from edgeread.core.processes import Job, shell
from edgeread.errors import DeviceError
from edgeread.language.languages import is_understood, language_of
from edgeread.language.scripts import script_of

Translate = Callable[[str], str]
TIMEOUT = 10.0
MOST_GROWTH = 20  # no language needs more times the bytes of another
SPARE_BYTES = 10_000  # on top of that, for short texts
STOPPED = "the translator was stopped"

Answers = SimpleQueue[str | DeviceError]


class Translator:
    """A command is run once a text, with its input closed, since some print nothing until then."""

    def __init__(
        self, translate: Translate | str, timeout: float = TIMEOUT, own: Collection[str] = ()
    ) -> None:
        """Text in the user's `own` languages is given back as it is."""
        self._translate, self._timeout, self._own = translate, timeout, own
        self._running: dict[Job, Answers] = {}
        self._closed = False

    def _ask(self, text: str, job: Job) -> str:
        if is_understood(text, self._own):
            return text
        if not isinstance(self._translate, str):
            return self._translate(text)
        data = f"{text}\n".encode()
        most = MOST_GROWTH * len(data) + SPARE_BYTES
        facts = {"EDGEREAD_SCRIPT": script_of(text), "EDGEREAD_LANGUAGE": language_of(text)}
        command = shell(self._translate, {name: value or "" for name, value in facts.items()})
        answer = job.run("the translator", command, data, most=most)
        return answer.decode(errors="replace")

    def _work(self, text: str, job: Job, answers: Answers) -> None:
        try:
            answers.put(" ".join(self._ask(text, job).split()))
        except DeviceError as error:
            answers.put(error)
        except Exception as error:  # its message may quote the text, so only its kind is told
            answers.put(DeviceError(f"the translator raised {type(error).__name__}"))

    def __call__(self, text: str) -> str:
        """The translation on one line, or DeviceError. A callable that hangs is left behind."""
        job = Job()
        answers = self._running[job] = Answers()
        try:
            if self._closed:
                raise DeviceError(STOPPED)
            threading.Thread(target=self._work, args=(text, job, answers), daemon=True).start()
            answer = answers.get(timeout=self._timeout)
        except Empty:
            raise DeviceError(f"the translator gave no answer in {self._timeout:g} s") from None
        finally:
            job.cancel()
            del self._running[job]
        if isinstance(answer, DeviceError):
            raise answer
        if not answer:
            raise DeviceError("the translator gave an empty answer")
        return answer

    def close(self) -> None:
        """Make every call fail at once, now and later. Any thread or signal handler may do so."""
        self._closed = True
        for job, answers in self._running.copy().items():
            answers.put(DeviceError(STOPPED))
            job.cancel()
