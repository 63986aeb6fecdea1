"""The workbench's routes. A tab sends its files and its entries, and gets back a screen or a download."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from pathlib import PureWindowsPath
from typing import TypeVar
from urllib.parse import unquote

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from costgrade.core.errors import CostgradeError
from costgrade.core.progress import silent
from costgrade.io.files import InputFile
from costgrade.io.study_files import SavedStudy, encode_study
from costgrade.render.html import stylesheet
from costgrade.workbench.examples import example_files
from costgrade.workbench.guard import Guard
from costgrade.workbench.jobs import Job, progress_to
from costgrade.workbench.screens import draw, make_download, render_shell
from costgrade.workbench.slots import SLOTS
from costgrade.workbench.studies import open_study
from costgrade.workbench.tabs import Limits, Tab, Tabs
from costgrade.workbench.views import VIEWS
from costgrade.workbench.wording import page_message
from costgrade.workbench.work import Work

T = TypeVar("T")

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml", "csv": "text/csv"}
_SWEEP_SECONDS = 60
_WATCH_SECONDS = 0.25


def make_app(port: int, limits: Limits) -> ASGIApp:
    bench = _Workbench(limits)
    routes = [
        Route("/", bench.page),
        Route("/assets/{name}", bench.asset),
        Route("/session", bench.open_session, methods=["POST"]),
        Route("/session", bench.close_session, methods=["DELETE"]),
        Route("/session", bench.state, methods=["GET"]),
        Route("/session/{presence}", bench.keep_session, methods=["POST"]),
        Route("/study", bench.open_study, methods=["PUT"]),
        Route("/study/{view}", bench.save_study, methods=["POST"]),
        Route("/files/{slot}", bench.get_file, methods=["GET"]),
        Route("/files/{slot}", bench.put_file, methods=["PUT"]),
        Route("/files/{slot}", bench.remove_file, methods=["DELETE"]),
        Route("/views/{view}", bench.screen, methods=["POST"]),
        Route("/views/{view}/{download}", bench.download, methods=["POST"]),
    ]
    app = Starlette(
        routes=routes,
        lifespan=bench.sweeping,
        exception_handlers={ClientDisconnect: _gone, CostgradeError: _refused},
    )
    return Guard(app, port)


class _Workbench:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.tabs = limits, Tabs(limits)
        # Read once, so that a request chooses among these and never names a path.
        self.assets = {
            **{each.name: each.read_bytes() for each in (files("costgrade.workbench") / "static").iterdir()},
            **example_files(),
            "report.css": stylesheet().encode(),
        }

    @asynccontextmanager
    async def sweeping(self, app: Starlette) -> AsyncIterator[None]:
        async def sweep() -> None:
            while True:
                await asyncio.sleep(_SWEEP_SECONDS)
                self.tabs.close_idle()

        task = asyncio.create_task(sweep())
        yield
        task.cancel()

    async def page(self, request: Request) -> Response:
        return HTMLResponse(render_shell(self.limits))

    async def asset(self, request: Request) -> Response:
        name = request.path_params["name"]
        return Response(_chosen(self.assets, name), media_type=_MEDIA_TYPES.get(name.rpartition(".")[2]))

    async def open_session(self, request: Request) -> Response:
        return PlainTextResponse(self.tabs.open(_token(request)))

    async def close_session(self, request: Request) -> Response:
        self.tabs.close(_token(request))
        return Response(status_code=204)

    async def keep_session(self, request: Request) -> Response:
        """An open page calls now and then, so that it is not let go, and once more as it leaves."""
        left = _chosen({"stay": False, "leave": True}, request.path_params["presence"])
        tab, _ = await self._entries(request)
        if left:
            tab.left, tab.memory = True, {}
        return Response(status_code=204)

    async def state(self, request: Request) -> Response:
        return _state(self.tabs.find(_token(request)))

    async def open_study(self, request: Request) -> Response:
        tab = self.tabs.find(_token(request))
        content = await self.tabs.receive(tab, request.stream(), self.limits.study_bytes)
        study = await asyncio.to_thread(open_study, InputFile(_file_name(request) or "study", content))
        tab.files, tab.entries, tab.memory = dict(study.files), dict(study.entries), {}
        return _state(tab, study.view)

    async def save_study(self, request: Request) -> Response:
        view = _chosen(VIEWS, request.path_params["view"])
        tab, entries = await self._entries(request)
        content = await asyncio.to_thread(encode_study, SavedStudy(view.name, dict(tab.files), entries))
        return Response(content, media_type="application/octet-stream")

    async def get_file(self, request: Request) -> Response:
        file = _chosen(self.tabs.find(_token(request)).files, request.path_params["slot"])
        return Response(file.content, media_type="application/octet-stream")

    async def put_file(self, request: Request) -> Response:
        tab, slot = self.tabs.find(_token(request)), _chosen(SLOTS, request.path_params["slot"])
        name = _file_name(request) or slot.name
        tab.remove(slot.name)
        content = await self.tabs.receive(tab, request.stream(), self.limits.file_bytes)
        tab.files[slot.name] = InputFile(name, content)
        return Response(status_code=204)

    async def remove_file(self, request: Request) -> Response:
        self.tabs.find(_token(request)).remove(request.path_params["slot"])
        return Response(status_code=204)

    async def screen(self, request: Request) -> Response:
        """Lines of JSON: progress, perhaps the screen so far, then the finished one."""
        view = _chosen(VIEWS, request.path_params["view"])
        tab, entries = await self._entries(request)
        if tab.drawing:
            tab.drawing.stop()
        held, memory = dict(tab.files), tab.memory
        tab.drawing = self.tabs.start(
            tab, lambda tell: draw(view, Work(held, entries, memory, progress_to(tell)), tell)
        )
        return StreamingResponse(_lines(request, tab.drawing), media_type="application/x-ndjson")

    async def download(self, request: Request) -> Response:
        view, name = _chosen(VIEWS, request.path_params["view"]), request.path_params["download"]
        tab, entries = await self._entries(request)
        work = Work(dict(tab.files), entries, tab.memory, silent)
        job = self.tabs.start(tab, lambda tell: tell(make_download(view, work, name)))
        while message := await job.messages.get():
            if "content" in message:
                return Response(message["content"], media_type="application/octet-stream")
            if "failure" in message:
                return PlainTextResponse(message["failure"], 422)
        raise HTTPException(410, "This session has expired.")

    async def _entries(self, request: Request) -> tuple[Tab, dict[str, str]]:
        tab = self.tabs.find(_token(request))
        body = await self.tabs.receive(tab, request.stream(), self.limits.form_bytes)
        try:
            tab.entries = msgspec.json.decode(body, type=dict[str, str])
        except (msgspec.MsgspecError, ValueError, RecursionError):
            raise HTTPException(400, "The entries could not be read.") from None
        return tab, tab.entries


async def _lines(request: Request, job: Job) -> AsyncIterator[bytes]:
    try:
        while not await request.is_disconnected():
            with suppress(TimeoutError):
                async with asyncio.timeout(_WATCH_SECONDS):
                    message = await job.messages.get()
                if message is None:
                    return
                yield msgspec.json.encode(message) + b"\n"
    finally:
        job.stop()


def _state(tab: Tab, view: str | None = None) -> Response:
    names = {slot: file.name for slot, file in tab.files.items()}
    state = msgspec.json.encode({"view": view, "entries": tab.entries, "files": names})
    return Response(state, media_type="application/json")


def _file_name(request: Request) -> str:
    return PureWindowsPath(unquote(request.headers.get("x-file-name", ""))).name[-200:]


def _token(request: Request) -> str:
    return request.headers.get("x-session", "")


def _chosen(known: Mapping[str, T], name: str) -> T:
    if name not in known:
        raise HTTPException(404)
    return known[name]


async def _gone(request: Request, error: Exception) -> Response:
    return Response(status_code=400)


async def _refused(request: Request, error: Exception) -> Response:
    assert isinstance(error, CostgradeError)
    return PlainTextResponse(page_message(error), 422)
