"""The page's routes, and what guards each of them.

Every address in the page is relative, and its cookie names no path. So it works wherever it is mounted or
proxied, and browsers send the cookie only to addresses in that folder.
"""

import hashlib
import hmac
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from methodpack import __version__
from methodpack.errors import Refusal
from methodpack.page import accounts, agents, forms, views
from methodpack.page.access import Door
from methodpack.page.forms import Forbidden, Form
from methodpack.page.rendering import render
from methodpack.page.scene import Scene
from methodpack.team import DAY

COOKIE = "methodpack_page"
SESSION_LASTS = 7 * DAY
MAX_BODY = 2**16
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
SIGNPOST = PlainTextResponse("Run `methodpack team web` in your project, and open the link that it prints.\n")


class Tab(NamedTuple):
    name: str  # Of its address and its template.
    view: views.View
    action: forms.Action | None = None


TABS = (
    Tab("now", agents.now, forms.brake),
    Tab("changes", views.changes),
    Tab("handoffs", views.handoffs),
    Tab("messages", views.inbox, forms.send),
    Tab("tasks", views.tasks),
    Tab("tokens", accounts.tokens),
    Tab("audit", accounts.audit),
)


def build(door: Door) -> Starlette:
    def route(path: str, handle: Callable[[Door, Request, Form], Response], *methods: str) -> Route:
        async def endpoint(request: Request) -> Response:
            async with request.form(max_files=0) as fields:
                form = {name: str(value) for name, value in fields.items()}
            return await run_in_threadpool(handle, door, request, form)

        return Route(path, endpoint, methods=methods)

    routes = [
        route("/", lambda *_: _go("now"), "GET"),
        route("/enter", _enter, "GET"),
        route("/leave", _leave, "POST"),
        *(route(f"/{tab.name}", partial(_open, tab), "GET", *["POST"] * bool(tab.action)) for tab in TABS),
        Mount("/static", StaticFiles(packages=[("methodpack.page", "static")])),
    ]
    handlers = dict.fromkeys((Refusal, OSError, HTTPException), _explain)
    return Starlette(routes=routes, exception_handlers=handlers, max_body_size=MAX_BODY)


def _enter(door: Door, request: Request, _: Form) -> Response:
    response = _go("now")
    if request.method == "HEAD":  # A program that checks a link must not use it up.
        return response
    if session := door.admit(request.query_params.get("code", "")):
        is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(COOKIE, session, SESSION_LASTS, path=None, secure=is_secure, httponly=True)
        return response
    with door.visit(_session(request), "") as visitor:
        return response if visitor else _signed_out("This link has been used, or has expired")


def _leave(door: Door, request: Request, form: Form) -> Response:
    _require_own_form(request, form)
    door.dismiss(_session(request))
    return _go("now")


def _open(tab: Tab, door: Door, request: Request, form: Form) -> Response:
    project = request.query_params.get("project", "")
    with door.visit(_session(request), project) as visitor:
        if visitor is None:
            return _signed_out("Sign in with a link")
        if project not in ("", visitor.project):
            raise HTTPException(404, "Your sign-in opens no such project")
        scene, problem = Scene(visitor, time.time()), None
        if tab.action and request.method == "POST":
            _require_own_form(request, form)
            try:
                return _go(
                    tab.name, {"project": project, "find": form.get("find", "")}, tab.action(scene, form)
                )
            except Refusal as error:
                problem = error
        given = {**request.query_params, **form}
        return _html(
            tab.name,
            getattr(problem, "status", 400) if problem else 200,
            tab=tab.name,
            tabs=[each.name for each in TABS],
            scene=scene,
            chosen_project=project,
            given=given,
            token=_form_token(request),
            problem=problem,
            max_rows=views.MAX_ROWS,
            **tab.view(scene, given),
        )


def _session(request: Request) -> str:
    return request.cookies.get(COOKIE, "")


def _form_token(request: Request) -> str:
    """Return what proves that a form came from this page, since no other site can read it or the cookie."""
    return hmac.new(_session(request).encode(), b"form", hashlib.sha256).hexdigest()


def _require_own_form(request: Request, form: Form) -> None:
    has_token = hmac.compare_digest(form.get("token", "").encode(), _form_token(request).encode())
    if not has_token or request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise Forbidden(
            "the form did not come from this page", "Open the page again, and repeat what you did."
        )


def _go(tab: str, query: Mapping[str, str] = {}, element: str = "") -> Response:
    given = urlencode({name: value for name, value in query.items() if value})
    address = tab + f"?{given}" * bool(given) + f"#{quote(element)}" * bool(element)
    return RedirectResponse(address, 303, HEADERS)


def _signed_out(title: str) -> Response:
    return _html("signed_out", 401, title=title)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _html("notice", error.status_code, title=error.detail, hint="")
    status = getattr(error, "status", 503)
    return _html("notice", status, title=str(error), hint=getattr(error, "hint", ""))


def _html(template: str, status: int, **values: object) -> Response:
    return HTMLResponse(render(template, version=__version__, **values), status, HEADERS)
