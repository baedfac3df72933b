"""The API's routes, and its description in OpenAPI."""

import inspect
from typing import Any

import msgspec
from sqlalchemy import select

from methodpack import __version__
from methodpack.hub import brakes, exchange, membership, page
from methodpack.hub.database import HubDatabase
from methodpack.hub.operations import ApiOperation
from methodpack.hub.schema import projects
from methodpack.team.link.wire import PROTOCOL, PROTOCOL_HEADER, Complaint, Done

REFUSALS = {
    400: "The request cannot be read.",
    401: "The token is missing, unknown or revoked.",
    403: "The invitation or the role does not allow this.",
    404: "The project has no such thing.",
    413: "The body is too large.",
    426: "The client is too old for the hub, or the hub for the client.",
    429: "There have been too many requests this minute.",
    503: "The database cannot be used.",
}


def life(database: HubDatabase) -> Done:
    """Say that a worker answers, without asking the database."""
    return Done()


def health(database: HubDatabase) -> Done:
    """Say whether the hub can reach its database."""
    database.first(lambda connection: connection.scalar(select(projects.c.head).limit(1)))
    return Done()


OPERATIONS = (
    ApiOperation("GET", "/livez", life),
    ApiOperation("GET", "/healthz", health),
    ApiOperation("POST", "/v1/join", membership.join),
    ApiOperation("POST", "/v1/rotate", membership.rotate),
    ApiOperation("POST", "/v1/leave", membership.leave),
    ApiOperation("POST", "/v1/exchange", exchange.exchange),
    ApiOperation("POST", "/v1/brakes/on", brakes.put_on),
    ApiOperation("POST", "/v1/brakes/off", brakes.lift),
    ApiOperation("POST", "/v1/page-links", page.page_link),
)


def description() -> dict[str, Any]:
    kinds = [Complaint, *(kind for each in OPERATIONS for kind in (each.takes, each.gives) if kind)]
    references, schemas = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    content = {
        kind: {"content": {"application/json": {"schema": reference}}}
        for kind, reference in zip(kinds, references, strict=True)
    }
    refusals = {str(status): {"description": text, **content[Complaint]} for status, text in REFUSALS.items()}
    protocol = {
        "name": PROTOCOL_HEADER,
        "in": "header",
        "schema": {"type": "string", "enum": [str(PROTOCOL)]},
    }

    def described(each: ApiOperation) -> dict[str, Any]:
        return {
            "operationId": each.work.__name__,
            "summary": inspect.getdoc(each.work),
            "security": [{"token": []}] if each.needs_token else [],
            "parameters": [protocol],
            "responses": {"200": {"description": "It is done.", **content[each.gives]}, **refusals},
            **({"requestBody": {"required": True, **content[each.takes]}} if each.takes else {}),
        }

    return {
        "openapi": "3.1.0",
        "info": {"title": "methodpack hub", "version": __version__},
        "paths": {each.path: {each.method.lower(): described(each)} for each in OPERATIONS},
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
