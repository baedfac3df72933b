"""Rendering a pack's template: Jinja's sandbox, with bounds on time and memory added."""

import traceback
from collections.abc import Mapping
from types import GeneratorType
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, Undefined, nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from methodpack.errors import Refusal
from methodpack.packs.screening import hidden_in_text

MAX_CHARACTERS = 100_000  # Of a template, and of what it renders.
# Each value that a template computes costs its length as text, and at least a step.
_BUDGET = 5_000_000
_STEP = 50
_MAX_EXPONENT = 64
_METER = "metered"
# Nothing here can turn a short value into a huge one; padding and formatting could.
_FILTERS = frozenset(
    {"abs", "attr", "capitalize", "count", "d", "default", "dictsort", "first", "float", "int", "items"}
    | {"last", "length", "list", "lower", "map", "max", "min", "reject", "rejectattr", "reverse", "select"}
    | {"selectattr", "sort", "string", "title", "trim", "truncate", "unique", "upper", "wordcount"}
)
_CALLS = frozenset(
    {"capitalize", "endswith", "get", "items", "keys", "lower", "lstrip", "removeprefix", "removesuffix"}
    | {"rstrip", "split", "splitlines", "startswith", "strip", "title", "upper", "values", "cycle"}
    | {"safe_range", "Namespace", "dict"}
)
# These multiply the sizes of their arguments, so that is charged before they run.
_MULTIPLIERS = frozenset({"indent", "join", "replace"})
_UNSUPPORTED_TAGS = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport, nodes.CallBlock)
_FAULTS = (
    TemplateError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    SyntaxError,
    TypeError,
    ValueError,
)
_HINT = "Mend the template; `methodpack pack check` tries it with every setting."


def render(source: str, context: Mapping[str, object], origin: str, metered: bool = True) -> str:
    """Return a template's text. Our own need no meter, and compile in half the time without one."""
    if len(source) > MAX_CHARACTERS:
        raise Refusal(f"the template is over {MAX_CHARACTERS:,} characters", "Shorten it.", path=origin)
    try:
        sandbox = _Sandbox()
        syntax = sandbox.parse(source)
        if metered:
            syntax = _Metering().visit(syntax)
            syntax.set_environment(sandbox)
        text = sandbox.from_string(syntax).render(context)
    except _FAULTS as error:
        cause = error.message if isinstance(error, TemplateError) else error
        raise Refusal(f"the template failed: {cause}", _HINT, path=origin, line=_line(error)) from None
    if len(text) > MAX_CHARACTERS:
        raise Refusal(f"the template gives over {MAX_CHARACTERS:,} characters", "Shorten it.", path=origin)
    text = text.encode(errors="replace").decode()
    for refusal in hidden_in_text(text, origin):
        raise refusal
    return text


def _line(error: Exception) -> int | None:
    if isinstance(error, TemplateSyntaxError):
        return error.lineno
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if frame.f_code.co_filename == "<template>"), None)


class _Metering(NodeTransformer):
    """Passes the value of every expression through the meter."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, _UNSUPPORTED_TAGS):
            raise TemplateSyntaxError("include, import, extends and call are not available", node.lineno)
        node = super().generic_visit(node, *args, **kwargs)
        is_value = isinstance(node, nodes.Expr) and not isinstance(node, nodes.Slice | nodes.NSRef)
        if is_value and getattr(node, "ctx", "load") == "load":
            return nodes.Filter(node, _METER, [], [], None, None, lineno=node.lineno)
        return node


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%"})

    def __init__(self) -> None:
        super().__init__(
            undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
        )
        self._left = _BUDGET
        guarded = {name: self._guarded(self.filters[name]) for name in _MULTIPLIERS}
        self.filters = {name: self.filters[name] for name in _FILTERS} | guarded | {_METER: self._meter}

    def _charge(self, cost: int) -> None:
        self._left -= max(cost, _STEP)
        if self._left < 0:
            raise SecurityError("it does too much work")

    @pass_context  # Keeps Jinja from working out constants while it compiles.
    def _meter(self, _: Context, value: object) -> object:
        if isinstance(value, GeneratorType):
            value = list(value)
        self._charge(_size(value))
        return value

    def _charge_product(self, subject: object, arguments: list[object]) -> None:
        factors = (abs(value) if isinstance(value, int) else _size(value) for value in arguments)
        self._charge(_size(subject) * max(factors, default=1))

    def _guarded(self, function: Any) -> Any:
        @pass_context
        def guarded(context: Context, subject: object, *args: object, **kwargs: object) -> object:
            self._charge_product(subject, [*args, *kwargs.values()])
            return self._meter(context, context.call(function, subject, *args, **kwargs))

        return guarded

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(function, Macro | LoopContext | Undefined):
            name = getattr(function, "__name__", "this")
            if name in _MULTIPLIERS:
                self._charge_product(function.__self__, list(args))
            elif name not in _CALLS:
                raise SecurityError(f"'{name}' cannot be called in a pack's template")
        return super().call(context, function, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%" and isinstance(left, str):
            raise SecurityError("formatting with % is not available; join text with ~")
        if operator == "**" and abs(right) > _MAX_EXPONENT:
            raise SecurityError("the exponent is too large")
        if operator == "*":
            for repeated, count in ((left, right), (right, left)):
                if isinstance(repeated, str | list | tuple):
                    self._charge_product(repeated, [count])
        return super().call_binop(context, operator, left, right)


def _size(value: object) -> int:
    if isinstance(value, Undefined):
        return 0
    return len(value) * _STEP if isinstance(value, range) else len(str(value))
