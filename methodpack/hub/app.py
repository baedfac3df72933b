"""The application of one worker: its routes, its refusals, and its upkeep."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from sqlalchemy.exc import SQLAlchemyError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from methodpack.hub import api, operations, page, retention
from methodpack.hub.database import HubDatabase, cause_of, failure_of
from methodpack.hub.limits import WAIT, RateLimit, StrangerLimit, address_of
from methodpack.hub.settings import HubSettings
from methodpack.team import MINUTE
from methodpack.team.link.wire import MAX_BODY, Complaint, HubRefusal

log = logging.getLogger("methodpack.hub")
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: WAIT, 503: {"Retry-After": "2"}}


def create(settings: HubSettings) -> Starlette:
    """Return the application, for a database that has the current schema."""
    database, limit, description = HubDatabase(settings), RateLimit(settings.rate), api.description()
    database.limit_waits()

    async def describe(_: Request) -> Response:
        return operations.as_json(description)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        upkeep = asyncio.create_task(_keep_up(database))
        yield
        upkeep.cancel()
        database.engine.dispose()

    routes: list[BaseRoute] = [operations.route(each, database, limit) for each in api.OPERATIONS]
    routes += [Route("/openapi.json", describe), *page.routes(database, limit)]
    return Starlette(
        routes=routes,
        exception_handlers=dict.fromkeys(
            (HubRefusal, HTTPException, SQLAlchemyError, ClientDisconnect), partial(_refuse, limit)
        ),
        middleware=[Middleware(StrangerLimit, limit)],
        lifespan=lifespan,
        max_body_size=4 * MAX_BODY,  # The API has its own limit, whose refusal says more.
    )


async def _refuse(limit: RateLimit, request: Request, error: Exception) -> Response:
    """Log the route and the cause, and never a query, a header or a body."""
    headers = {}
    if isinstance(error, HubRefusal):
        refusal = error
    elif isinstance(error, HTTPException):
        refusal, headers = HubRefusal(error.status_code, error.detail), dict(error.headers or {})
    elif isinstance(error, ClientDisconnect):
        refusal = HubRefusal(400, "the request was cut short")
    else:
        refusal = failure_of(error)
    route = getattr(request.scope.get("route"), "path", "")
    client = address_of(request.scope)
    if not (excess := limit.excess(f"log {client}")):
        log.warning(
            "%s %s from %a: %d %a",
            request.method,
            route or "elsewhere",
            client,
            refusal.status,
            refusal.cause,
        )
    elif excess == 1:
        log.warning("Further refusals to %a are not logged this minute", client)
    complaint = Complaint(refusal.cause, refusal.hint)
    return operations.as_json(complaint, refusal.status, _HEADERS.get(refusal.status, headers))


async def _keep_up(database: HubDatabase) -> None:
    while True:
        try:
            while await asyncio.to_thread(retention.sweep, database):
                await asyncio.sleep(0.05)  # Writers get their turn.
        except SQLAlchemyError as error:
            log.error("Expired facts cannot be deleted: %s", cause_of(error))
        await asyncio.sleep(MINUTE)
