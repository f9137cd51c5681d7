"""The page's addresses. Each shows one step, or takes one change."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from surveyclv.app import fields, guards
from surveyclv.app.project import DATA, SLOTS, Project
from surveyclv.app.views import Download, Problem
from surveyclv.app.worker import Job, Worker

STEPS = {
    "files": "Your files",
    "reading": "The reading",
    "business": "The business",
    "result": "The result",
}
EXAMPLES = {"survey": "A survey, with the books", "log": "An order log, with a plan"}
DOWNLOADS = {
    "workbook": "Excel workbook",
    "slide": "PowerPoint slide",
    "page": "Web page, to print",
    "scores": "Each customer's scores",
    "command": "The command that repeats this",
    "reading": "Save this reading",
    "books_reading": "Save the books' reading",
    "questionnaire": "Download the questionnaire",
}
_STATIC = {
    "report.css": ("report/html/report.css", "text/css"),
    "app.css": ("app/static/app.css", "text/css"),
    "app.js": ("app/static/app.js", "text/javascript"),
    "icon.svg": ("app/static/icon.svg", "image/svg+xml"),
}
# Seconds to wait for work before showing its progress.
_PATIENCE = 1.0


def application(folder: Path, worker: Worker) -> Starlette:
    for name in _TEMPLATES.list_templates():  # Compiled now, so that no step waits for it.
        _TEMPLATES.get_template(name)
    page = Page(folder, worker, Project())
    routes = [
        Route("/", lambda _: RedirectResponse("files", 303)),
        Route("/answer", page.answer, methods=["POST"]),
        Route("/upload", page.upload, methods=["POST"]),
        Route("/example", page.example, methods=["POST"]),
        Route("/restart", page.restart, methods=["POST"]),
        Route("/cancel", page.cancel, methods=["POST"]),
        Route("/download", page.download),
        Route("/{name}", page.show),
    ]
    return Starlette(routes=routes)


@dataclass
class Page:
    """The handler of each address, and the one project that they share."""

    folder: Path
    worker: Worker
    project: Project

    async def show(self, request: Request) -> Response:
        name, project = request.path_params["name"], self.project
        if name in _STATIC:
            path, kind = _STATIC[name]
            return Response(files("surveyclv").joinpath(path).read_bytes(), media_type=kind)
        if name == "files":
            return self._rendered(name, None)
        if name == "survey":
            return await self._once_done(
                name, Job("survey_size", Project(answers=project.only([fields.FORM]).answers))
            )
        if name not in STEPS:
            raise HTTPException(404)
        if DATA not in project.files:
            return RedirectResponse("files", 303)
        if name != "result":
            return await self._once_done(name, Job("reading", project.as_read))
        depth = "what-ifs" if "what-ifs" in request.query_params else ""
        return await self._once_done(name, Job("result", project.as_valued, depth), depth=depth)

    async def answer(self, request: Request) -> Response:
        """Take a typed answer, a choice among a question's, or with no value the undoing of one."""
        async with request.form(max_files=0) as form:
            given = {name: str(value) for name, value in form.items()}
        try:
            if "keyword" in given:
                self.project = self.project.with_choice(given["keyword"], given["typed"])
            else:
                key = tuple(map(str, json.loads(given["key"])))
                self.project = self.project.with_answer(key, given.get("value"))
        except (KeyError, ValueError, TypeError):
            raise HTTPException(400, "The page asks for no such thing.") from None
        return Response(status_code=204)

    async def upload(self, request: Request) -> Response:
        """Put files in a slot, in place of any that were there."""
        async with request.form() as form:
            if (slot := str(form.get("slot"))) not in SLOTS:
                raise HTTPException(400, "The page takes no such file.")
            sent = [each for each in form.getlist("file") if isinstance(each, UploadFile)]
            if sent[1:] and slot != DATA:
                raise HTTPException(400, f"{SLOTS[slot]} must be one file.")
            named = [(each.filename or "", each.file) for each in sent]
            if named and self.project.is_example:  # Simulated files must never join real ones.
                self.project = self.project.emptied(self.folder)
            try:
                self.project = self.project.with_files(self.folder, slot, named)
            except OSError as error:
                raise HTTPException(
                    507, f"The file could not be copied: {error.strerror}."
                ) from None
        return Response(status_code=204)

    async def example(self, request: Request) -> Response:
        """Start again from simulated files."""
        async with request.form(max_files=0) as form:
            if (name := str(form.get("name"))) not in EXAMPLES:
                raise HTTPException(400, "There is no such example.")
        made = await self.worker.outcome(Job("example", Project(), name), 60)
        if not isinstance(made, dict):
            raise HTTPException(503, "The example could not be made. Try again.")
        self.project = replace(self.project.emptied(self.folder), is_example=True)
        for slot, each_file in made.items():
            content = [(each.name, BytesIO(each.content)) for each in each_file]
            self.project = self.project.with_files(self.folder, slot, content)
        return Response(status_code=204)

    async def restart(self, request: Request) -> Response:
        self.project = self.project.emptied(self.folder)
        return Response(status_code=204)

    async def cancel(self, request: Request) -> Response:
        self.worker.cancel()
        return Response(status_code=204)

    async def download(self, request: Request) -> Response:
        if (what := request.query_params.get("what")) not in DOWNLOADS:
            raise HTTPException(404)
        if what != "questionnaire" and DATA not in self.project.files:
            raise HTTPException(409, "Give a file of customers first.")
        job = Job("download", self.project, what)
        found = await self.worker.outcome(job, _PATIENCE, is_kept=False)
        if isinstance(found, Download):
            name = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(found.name)}"}
            return Response(found.content, 200, name, "application/octet-stream")
        if found is None:  # Without the page's script, a browser asks again by itself.
            return PlainTextResponse("Working", 202, {"X-Step": self.worker.step, "Refresh": "1"})
        return PlainTextResponse(" ".join(each.text for each in found.questions), 409)

    async def _once_done(self, name: str, job: Job, **given: Any) -> Response:
        if (found := await self.worker.outcome(job, _PATIENCE)) is not None:
            return self._rendered(name, found, **given)
        response = self._rendered(name, None, "working.html")
        response.status_code, response.headers["X-Step"] = 202, self.worker.step
        return response

    def _rendered(self, step: str, found: Any, template: str = "", **given: Any) -> Response:
        problem = found if isinstance(found, Problem) else None
        context = {"step": step, "project": self.project, "progress": self.worker.step}
        context |= {"view": None if problem else found, "problem": problem, **given}
        text = _TEMPLATES.get_template(template or f"{step}.html").render(context)
        return HTMLResponse(text.encode(errors="replace"))


_TEMPLATES = Environment(
    loader=PackageLoader("surveyclv.app"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"STEPS": STEPS, "EXAMPLES": EXAMPLES, "DOWNLOADS": DOWNLOADS, "SLOTS": SLOTS}
_TEMPLATES.globals |= {"fields": fields, "guards": guards}
