"""Translation by a user's command or callable, which may fail or hang without losing the text."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from edgeread.core.processes import Job, shell
from edgeread.errors import DeviceError

Translate = Callable[[str], str]
TIMEOUT = 10.0


def command_translator(command: str, timeout: float = TIMEOUT) -> Translate:
    """Runs the command once a text, with its input closed, since some print nothing until then."""

    def translate(text: str) -> str:
        answer = Job().run("the translator", shell(command), f"{text}\n".encode(), timeout=timeout)
        return answer.decode(errors="replace")

    return translate


class Translator:
    def __init__(self, translate: Translate | str, timeout: float = TIMEOUT) -> None:
        self._translate = (
            command_translator(translate, timeout) if isinstance(translate, str) else translate
        )
        self._timeout = timeout

    def __call__(self, text: str) -> str:
        """The translation on one line, or DeviceError. A callable that hangs is left behind."""
        answer: Future[str] = Future()

        def work() -> None:
            try:
                answer.set_result(" ".join(self._translate(text).split()))
            except DeviceError as error:
                answer.set_exception(error)
            except Exception as error:  # its message may quote the text, so only its kind is told
                answer.set_exception(DeviceError(f"the translator raised {type(error).__name__}"))

        threading.Thread(target=work, daemon=True).start()
        try:
            translation = answer.result(self._timeout + 0.5)
        except TimeoutError:
            raise DeviceError(f"the translator gave no answer in {self._timeout:g} s") from None
        if not translation:
            raise DeviceError("the translator gave an empty answer")
        return translation
