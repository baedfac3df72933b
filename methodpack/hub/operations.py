"""Turning a function into a route. Every request is admitted, authorised and counted here."""

import asyncio
import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, get_type_hints

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from methodpack.hub import access
from methodpack.hub.database import HubDatabase
from methodpack.hub.limits import RateLimit
from methodpack.team.link.wire import MAX_BODY, PROTOCOL, PROTOCOL_HEADER, HubRefusal

OLDEST_PROTOCOL = 1


class ApiOperation(NamedTuple):
    """Its function takes the database, then `caller` unless it needs no token, then any body."""

    method: str
    path: str
    work: Callable[..., msgspec.Struct]

    @property
    def needs_token(self) -> bool:
        return "caller" in inspect.signature(self.work).parameters

    @property
    def takes(self) -> Any:
        hints = get_type_hints(self.work)
        return next((hints[name] for name in hints.keys() - {"database", "caller", "return"}), None)

    @property
    def gives(self) -> Any:
        return get_type_hints(self.work)["return"]


def route(operation: ApiOperation, database: HubDatabase, limit: RateLimit) -> Route:
    needs_token, takes = operation.needs_token, operation.takes

    def answer(request: Request, body: bytes) -> Response:
        _require_protocol(request.headers.get(PROTOCOL_HEADER, str(PROTOCOL)))
        arguments: list[object] = [database]
        if needs_token:
            scheme, _, token = request.headers.get("Authorization", "").partition(" ")
            caller = database.first(
                partial(access.caller_of, token=token if scheme.lower() == "bearer" else "")
            )
            limit.count(caller.machine)
            arguments.append(caller)
        return as_json(operation.work(*arguments, *([_decoded(body, takes)] if takes else [])))

    async def endpoint(request: Request) -> Response:
        body = await _body(request)
        return await asyncio.get_running_loop().run_in_executor(database.threads, answer, request, body)

    return Route(operation.path, endpoint, methods=[operation.method], name=operation.work.__name__)


def as_json(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise HubRefusal(413, f"the request is over {MAX_BODY // 2**10} KB", "Send less at a time.")
    return bytes(body)


def _decoded(body: bytes, kind: Any) -> object:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HubRefusal(400, f"the request cannot be read: {error}", "See /openapi.json.") from None


def _require_protocol(word: str) -> None:
    if not (word.isdecimal() and len(word) < 9):
        raise HubRefusal(400, f"{PROTOCOL_HEADER} is not a number", "See /openapi.json.")
    if int(word) < OLDEST_PROTOCOL:
        raise HubRefusal(426, "this methodpack is too old for the hub", "Upgrade methodpack on this machine.")
    if int(word) > PROTOCOL:
        raise HubRefusal(426, "the hub is too old for this methodpack", "Ask its operator to upgrade it.")
