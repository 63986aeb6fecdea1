"""What the server holds for each browser tab. The tab keeps its own copy, so any of it may be let go."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException

from costgrade.io.files import InputFile
from costgrade.io.layout.reader import MOST_FILE_BYTES
from costgrade.io.study_files import MOST_STUDY_BYTES
from costgrade.workbench.jobs import Job, Tell


@dataclass(frozen=True)
class Limits:
    """`held_bytes` covers every tab's files. Only the latest `remembering_tabs` keep tables and results too."""

    file_bytes: int = MOST_FILE_BYTES
    study_bytes: int = MOST_STUDY_BYTES
    form_bytes: int = 2**20
    held_bytes: int = 4 * MOST_FILE_BYTES
    tabs: int = 32
    remembering_tabs: int = 4
    running_jobs: int = 3
    jobs_per_tab: int = 8
    idle_seconds: float = 3600


@dataclass(eq=False)
class Tab:
    """`turn` lets one of its `jobs` run at a time. `drawing` is the latest that was asked for a screen.

    A tab has `left` when its page is gone, which it may come back from by a reload or by Back.
    """

    files: dict[str, InputFile] = field(default_factory=dict)
    entries: dict[str, str] = field(default_factory=dict)
    left: bool = False
    memory: dict[str, tuple[object, object]] = field(default_factory=dict)
    used: float = field(default_factory=time.monotonic)
    jobs: set[Job] = field(default_factory=set)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    drawing: Job | None = None

    def remove(self, slot: str) -> None:
        """What was worked out from a file goes with it."""
        if self.files.pop(slot, None):
            self.memory = {}


class Tabs:
    """By unguessable token, the least recently used first. Only the event loop calls this."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._tabs: dict[str, Tab] = {}
        self._arriving = 0
        self._places = asyncio.Semaphore(limits.running_jobs)

    def open(self, earlier: str = "") -> str:
        """A new tab's token. It starts with the work of the `earlier` one, which a duplicated tab leaves in place."""
        self.close_idle()
        old = self._tabs.get(earlier, Tab())
        if old.left:
            self.close(earlier)
        if len(self._tabs) >= self.limits.tabs and not self._close_oldest():
            raise HTTPException(503, "Too many workbench tabs are at work. Close one, and try again.")
        token = secrets.token_urlsafe(32)
        self._tabs[token] = Tab(dict(old.files), old.entries)
        return token

    def find(self, token: str) -> Tab:
        self.close_idle()
        if token not in self._tabs:
            raise HTTPException(410, "This session has expired.")
        tab = self._tabs[token] = self._tabs.pop(token)
        tab.used, tab.left = time.monotonic(), False
        for older in list(self._tabs.values())[: -self.limits.remembering_tabs]:
            older.memory = {}
        return tab

    def close(self, token: str) -> None:
        if tab := self._tabs.pop(token, None):
            for job in tab.jobs:
                job.stop()

    def close_idle(self) -> None:
        oldest = time.monotonic() - self.limits.idle_seconds
        for token in [token for token, tab in self._tabs.items() if tab.used < oldest and not tab.jobs]:
            self.close(token)

    def start(self, tab: Tab, work: Callable[[Tell], None]) -> Job:
        if len(tab.jobs) >= self.limits.jobs_per_tab:
            raise HTTPException(429, "This tab has too much work waiting. Try again in a moment.")
        job = Job(work, tab.turn, self._places)
        tab.jobs.add(job)
        job.task.add_done_callback(lambda _: tab.jobs.discard(job))
        return job

    async def receive(self, tab: Tab, chunks: AsyncIterator[bytes], most_bytes: int) -> bytes:
        """A request's body, refused as soon as it passes `most_bytes` or the memory that all tabs share."""
        content = bytearray()
        try:
            async for chunk in chunks:
                content += chunk
                self._arriving += len(chunk)
                if len(content) > most_bytes:
                    raise HTTPException(413, f"That is larger than the limit of {most_bytes / 2**20:g} MB.")
                while self._held() > self.limits.held_bytes:
                    if not self._close_oldest(sparing=tab):
                        raise HTTPException(413, "There is no room for that. Remove a file or close a tab.")
            return bytes(content)
        finally:
            self._arriving -= len(content)

    def _held(self) -> int:
        files = (file for tab in self._tabs.values() for file in tab.files.values())
        return self._arriving + sum(len(file.content) for file in files)

    def _close_oldest(self, sparing: Tab | None = None) -> bool:
        for token, tab in sorted(self._tabs.items(), key=lambda pair: not pair[1].left):
            if tab is not sparing and not tab.jobs:
                self.close(token)
                return True
        return False
