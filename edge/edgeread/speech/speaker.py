"""A queue in front of a speech engine, so that no caller waits for speech or dies with it."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from edgeread.core.processes import Cancelled, Job
from edgeread.errors import DeviceError
from edgeread.settings import SpeechSettings
from edgeread.speech.engines import Engine, Function, engine_for

SECONDS_A_CHARACTER = 40  # divided by the rate in words a minute; digits are said slowly
PROMPT_SECONDS = 2.0  # of silence after a prompt, in which its answer is awaited


class Speaker:
    """Says texts in order. Faults collect in `faults`, for the caller's own thread to report."""

    def __init__(
        self, settings: SpeechSettings, function: Callable[[str], object] | None = None
    ) -> None:
        self._engine: Engine | None = Function(function) if function else engine_for(settings)
        self._settings = settings
        self._queue: deque[str | None] = deque()  # None is the silence after a prompt
        self._job: Job | None = None
        self._state = threading.Condition()
        self._running = False
        self.faults: deque[str] = deque(maxlen=16)

    @property
    def audible(self) -> bool:
        return self._engine is not None

    @property
    def idle(self) -> bool:
        return not self._running

    @property
    def device(self) -> str | None:
        """The sound device that was chosen for the last text, unless it was the default."""
        return self._engine.device if self._engine else None

    def say(self, text: str) -> None:
        if text:
            self._enqueue(text)

    def prompt(self, text: str) -> None:
        """Break in with a choice, and stay busy until `stop`, so that nothing is said meanwhile."""
        with self._state:
            self.stop()
            self._enqueue(text)
            self._enqueue(None)

    def _enqueue(self, text: str | None) -> None:
        if self._engine is None:
            return
        with self._state:
            self._queue.append(text)
            if not self._running:
                self._running = True
                threading.Thread(target=self._drain, args=(self._engine,), daemon=True).start()

    def stop(self) -> None:
        """Fall silent now, and forget what was waiting."""
        with self._state:
            self._queue.clear()
            job = self._job
        if job and self._engine:
            job.cancel()
            with suppress(DeviceError):
                self._engine.silence()

    def wait(self, timeout: float | None = None) -> bool:
        """Whether all has been said."""
        with self._state:
            return self._state.wait_for(lambda: not self._running, timeout)

    def close(self) -> None:
        self.stop()
        if self._engine:
            self._engine.close()

    def _drain(self, engine: Engine) -> None:
        while True:
            with self._state:
                if not self._queue:
                    self._running, self._job = False, None
                    self._state.notify_all()
                    return
                text, self._job = self._queue.popleft(), Job()
            if text is None:
                self._job.sleep(PROMPT_SECONDS)
                continue
            attempt = threading.Thread(
                target=self._attempt, args=(engine, text, self._job), daemon=True
            )
            attempt.start()
            attempt.join(
                self._settings.hang_seconds + len(text) * SECONDS_A_CHARACTER / self._settings.rate
            )
            if attempt.is_alive():
                self.faults.append(
                    "the speech engine hung, and was restarted; waiting text was dropped"
                )
                self.close()

    def _attempt(self, engine: Engine, text: str, job: Job) -> None:
        try:
            engine.say(text, job)
        except Cancelled:
            pass
        except DeviceError as error:
            self.faults.append(str(error))
        except Exception as error:  # a callable's message may quote the text
            self.faults.append(f"the speech engine raised {type(error).__name__}")
