"""Work runs in threads, a few at a time, so that the server keeps answering."""

import asyncio
import logging
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

from costgrade.core.progress import Progress

_PROGRESS_SECONDS = 0.1
_FAULT = (
    "costgrade met a fault of its own. What you entered is kept. "
    "The window that started the workbench shows where, and none of your data."
)

Message = dict[str, object]
Tell = Callable[[Message], None]


def progress_to(tell: Tell) -> Progress:
    """It raises if the work has been stopped."""
    told = 0.0

    def progress(task: str, done: int, total: int) -> None:
        nonlocal told
        if not done or time.monotonic() - told > _PROGRESS_SECONDS:
            told = time.monotonic()
            tell({"task": task, "done": done, "total": total})

    return progress


class StoppedError(Exception):
    """Nobody is waiting for this work any longer."""


class Job:
    """Work that waits for its tab's `turn`, then for one of the server's `places`.

    It is given a function that adds to `messages`, or raises once the job is stopped. The last message is None.
    """

    def __init__(self, work: Callable[[Tell], None], turn: asyncio.Lock, places: asyncio.Semaphore) -> None:
        self.messages: asyncio.Queue[Message | None] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()
        self._started = self._stopped = False
        self.task = asyncio.create_task(self._run(work, turn, places))
        self.task.add_done_callback(lambda _: self.messages.put_nowait(None))

    def stop(self) -> None:
        """A thread cannot be interrupted, so one that has started keeps its place until its next message."""
        self._stopped = True
        if not self._started:
            self.task.cancel()

    async def _run(self, work: Callable[[Tell], None], turn: asyncio.Lock, places: asyncio.Semaphore) -> None:
        if turn.locked() or places.locked():
            self.messages.put_nowait({"task": "Waiting for earlier work to end"})
        async with turn, places:
            self._started, finished = True, asyncio.Event()
            # A daemon, so that Ctrl-C does not wait for a long fit.
            threading.Thread(target=self._do, args=[work, finished], daemon=True).start()
            await finished.wait()

    def _do(self, work: Callable[[Tell], None], finished: asyncio.Event) -> None:
        try:
            work(self._tell)
        except StoppedError:
            pass
        except Exception as error:
            # An exception's message may quote a cell, so only its kind and the code's lines are logged.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger(__name__).error("A fault in costgrade: %s\n%s", type(error).__name__, frames)
            self._in_loop(lambda: self.messages.put_nowait({"failure": _FAULT}))
        finally:
            self._in_loop(finished.set)

    def _tell(self, message: Message) -> None:
        if self._stopped:
            raise StoppedError
        self._in_loop(lambda: self.messages.put_nowait(message))

    def _in_loop(self, call: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the loop closes when the user quits
            self._loop.call_soon_threadsafe(call)
