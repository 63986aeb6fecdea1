"""Work runs in threads, a few at a time, so that the server keeps answering."""

import asyncio
import logging
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress

from starlette.exceptions import HTTPException

from costgrade.workbench.tabs import Limits, Tab

_FAULT = (
    "costgrade met a fault of its own. What you entered is kept. "
    "The window that started the workbench shows where, and none of your data."
)

Message = dict[str, object]
Tell = Callable[[Message], None]


class StoppedError(Exception):
    """Nobody is waiting for this work any longer."""


class Job:
    """`messages` ends with None. Setting `stop` ends the work at its next step."""

    def __init__(self) -> None:
        self.messages: asyncio.Queue[Message | None] = asyncio.Queue()
        self.stop = threading.Event()


class Jobs:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._places = asyncio.Semaphore(limits.running_jobs)
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, tab: Tab, work: Callable[[Tell], None]) -> Job:
        """`work` is given a function that passes a message on, or raises if the job has been stopped."""
        if tab.jobs >= self._limits.jobs_per_tab:
            raise HTTPException(429, "Earlier work is still stopping. Try again in a moment.")
        tab.jobs += 1
        job = Job()
        task = asyncio.create_task(self._run(tab, job, work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return job

    async def _run(self, tab: Tab, job: Job, work: Callable[[Tell], None]) -> None:
        loop, finished = asyncio.get_running_loop(), asyncio.Event()

        def tell(message: Message) -> None:
            if job.stop.is_set() or loop.is_closed():
                raise StoppedError
            loop.call_soon_threadsafe(job.messages.put_nowait, message)

        def run() -> None:
            # The loop may close at any moment, when the user quits.
            with suppress(StoppedError, RuntimeError):
                try:
                    _guarded(work, tell)
                finally:
                    loop.call_soon_threadsafe(finished.set)

        try:
            if self._places.locked():
                job.messages.put_nowait({"task": "Waiting for other work to finish"})
            async with tab.turn, self._places:
                if not job.stop.is_set():
                    # A daemon, so that Ctrl-C does not wait for a long fit.
                    threading.Thread(target=run, daemon=True).start()
                    await finished.wait()
        finally:
            tab.jobs -= 1
            job.messages.put_nowait(None)


def _guarded(work: Callable[[Tell], None], tell: Tell) -> None:
    try:
        work(tell)
    except StoppedError:
        raise
    except Exception as error:
        # An exception's message may quote a cell, so only its kind and the code's lines are logged.
        frames = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger(__name__).error("A fault in costgrade: %s\n%s", type(error).__name__, frames)
        tell({"failure": _FAULT})
