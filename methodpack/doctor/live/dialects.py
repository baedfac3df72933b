"""The wire shapes of the four model APIs that hosts speak."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from methodpack.doctor.live.replies import CustomToolCall, Reply, ToolCall

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Payload:
    content_type: str
    text: str


@dataclass(frozen=True)
class Dialect:
    path_endings: tuple[str, ...]
    whole: Callable[[Reply, str], Json]
    stream: Callable[[Json], str]
    """Cuts a whole answer into server-sent events."""


def dialect_of(path: str) -> Dialect | None:
    """Return the dialect in which `path` asks the model for an answer; None for any other endpoint."""
    return next((dialect for dialect in _DIALECTS if path.endswith(dialect.path_endings)), None)


def offers_tools(body: Json) -> bool:
    # In the responses dialect, tools may travel as an item of the input instead.
    items = body.get("input")
    return bool(body.get("tools")) or (
        isinstance(items, list) and any(item.get("type") == "additional_tools" for item in items)
    )


def encode(reply: Reply, dialect: Dialect, path: str, body: Json) -> Payload:
    """Return the answer to a request, streamed if the request asked for that."""
    if reply.status != 200:
        return error(reply.status, str(reply.content))
    whole = dialect.whole(reply, body.get("model", "fake"))
    if body.get("stream") or path.endswith(":streamGenerateContent"):
        return Payload("text/event-stream", dialect.stream(whole))
    return _json(whole)


def error(status: int, message: str) -> Payload:
    """Return an error in one shape for all dialects: each client reads its own keys."""
    kind, code = ("rate_limit_error", "RESOURCE_EXHAUSTED") if status == 429 else ("api_error", "UNKNOWN")
    return _json(
        {"type": "error", "error": {"type": kind, "status": code, "code": status, "message": message}}
    )


def _json(value: Json) -> Payload:
    return Payload("application/json", json.dumps(value))


def _new_id(prefix: str) -> str:
    # Hosts merge messages and tool calls that share an id, also across a resumed conversation.
    return f"{prefix}_{uuid4().hex[:24]}"


def _named_events(*events: Json) -> str:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _bare_events(*events: Json) -> str:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def _text_or_call(reply: Reply) -> str | ToolCall:
    if isinstance(reply.content, CustomToolCall):
        raise ValueError(f"only the responses dialect can call the custom tool '{reply.content.name}'")
    return reply.content


def _anthropic(reply: Reply, model: str) -> Json:
    content = _text_or_call(reply)
    block: Json
    if isinstance(content, str):
        block = {"type": "text", "text": content}
    else:
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": content.name, "input": content.arguments}
    return {
        "id": _new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [block],
        "stop_reason": "end_turn" if isinstance(content, str) else "tool_use",
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.usage.input,
            "output_tokens": reply.usage.output,
            "cache_read_input_tokens": reply.usage.cached,
            "cache_creation_input_tokens": 0,
        },
    }


def _anthropic_stream(message: Json) -> str:
    (block,) = message["content"]
    if block["type"] == "text":
        empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return _named_events(
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        {"type": "message_stop"},
    )


def _responses(reply: Reply, model: str) -> Json:
    item: Json
    match reply.content:
        case ToolCall(name, arguments, namespace):
            item = {
                "type": "function_call",
                "call_id": _new_id("call"),
                "name": name,
                "arguments": json.dumps(arguments),
                **({"namespace": namespace} if namespace else {}),
            }
        case CustomToolCall(name, source):
            item = {"type": "custom_tool_call", "call_id": _new_id("call"), "name": name, "input": source}
        case text:
            item = {
                "type": "message",
                "id": _new_id("msg"),
                "role": "assistant",
                "content": [{"type": "output_text", "text": text, "annotations": []}],
            }
    return {
        "id": _new_id("resp"),
        "object": "response",
        "status": "completed",
        "model": model,
        "output": [item],
        "usage": {
            "input_tokens": reply.usage.prompt,
            "input_tokens_details": {"cached_tokens": reply.usage.cached},
            "output_tokens": reply.usage.output,
            "total_tokens": reply.usage.total,
        },
    }


def _responses_stream(response: Json) -> str:
    return _named_events(
        {"type": "response.output_item.done", "output_index": 0, "item": response["output"][0]},
        {"type": "response.completed", "response": response},
    )


def _chat(reply: Reply, model: str) -> Json:
    content = _text_or_call(reply)
    message: Json
    if isinstance(content, str):
        message = {"role": "assistant", "content": content}
    else:
        function = {"name": content.name, "arguments": json.dumps(content.arguments)}
        call = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    finish_reason = "stop" if isinstance(content, str) else "tool_calls"
    return {
        "id": _new_id("chatcmpl"),
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": reply.usage.prompt,
            "prompt_tokens_details": {"cached_tokens": reply.usage.cached},
            "completion_tokens": reply.usage.output,
            "total_tokens": reply.usage.total,
        },
    }


def _chat_stream(completion: Json) -> str:
    (choice,) = completion["choices"]
    chunk = {**completion, "object": "chat.completion.chunk"}
    events = _bare_events(
        {
            **chunk,
            "choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}],
            "usage": None,
        },
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
    )
    return events + "data: [DONE]\n\n"


def _gemini(reply: Reply, model: str) -> Json:
    content = _text_or_call(reply)
    part: Json
    if isinstance(content, str):
        part = {"text": content}
    else:
        part = {"functionCall": {"name": content.name, "args": content.arguments}}
    return {
        "responseId": _new_id("resp"),
        "candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": reply.usage.prompt,
            "cachedContentTokenCount": reply.usage.cached,
            "candidatesTokenCount": reply.usage.output,
            "totalTokenCount": reply.usage.total,
        },
    }


_DIALECTS = (
    Dialect(("/messages",), _anthropic, _anthropic_stream),
    Dialect(("/responses",), _responses, _responses_stream),
    Dialect(("/chat/completions",), _chat, _chat_stream),
    Dialect((":generateContent", ":streamGenerateContent"), _gemini, _bare_events),
)
