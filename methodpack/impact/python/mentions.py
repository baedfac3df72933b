"""Where a Python file defines a name, and where it uses it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from methodpack.impact import syntax
from methodpack.impact.names import IMPORTS, MODULE, STARS, TAKES, Binding, Chain, Found, Role, Use, extended
from methodpack.impact.syntax import enclosing, field, first, gathered, kind, parent, parts, span, text

if TYPE_CHECKING:
    from tree_sitter import Node

_DEFINITIONS = ("function_definition", "class_definition")
_IMPORTS = ("import_statement", "import_from_statement")
_PARAMETERS = ("typed_parameter", "default_parameter", "typed_default_parameter")
_PATTERNS = (
    "pattern_list",
    "tuple_pattern",
    "list_pattern",
    "list_splat_pattern",
    "dictionary_splat_pattern",
)
_TRANSPARENT = frozenset(
    {"type", "generic_type", "type_parameter", "union_type", "binary_operator", "boolean_operator", "await"}
    | {"parenthesized_expression", "list", "tuple", "set", "return_statement", "yield", "argument_list"}
)
_DOTTED = r"[^\W\d]\w*(?:\.\w+)*"


def mentions(root: Node, code: bytes, name: str) -> Found:
    if name in (STARS, IMPORTS):
        for keyword in syntax.occurrences(root, code, "import"):
            if keyword.parent and keyword.parent.type in _IMPORTS:
                yield from _modules(keyword.parent, name)
        return
    for node in syntax.occurrences(root, code, name):
        if node.type == "string_content":
            yield from _quoted(node, name)
        elif node.type == "identifier" and node.parent and text(node) == name:
            yield from _of_name(node, node.parent, name)


def _modules(statement: Node, name: str) -> Found:
    at, module = statement.start_byte, text(field(statement, "module_name"))
    if name == STARS:
        if first(statement, "wildcard_import"):
            yield Binding(at, ((MODULE + module,),))
        return
    if module:
        yield Use((MODULE + module,), at, "import")
    for each in statement.children_by_field_name("name"):
        imported = text(field(each, "name") or each)
        yield Use((MODULE + module, imported) if module else (MODULE + imported,), at, "import")


def _quoted(content: Node, name: str) -> Found:
    """A string names a symbol in `__all__` and in an annotation."""
    holder = enclosing(content, ("type", "assignment", "augmented_assignment", "call", "block"))
    if text(field(holder, "left")) == "__all__" and text(content) == name:
        yield Use((name,), content.start_byte, "export", name)
    elif kind(holder) == "type":
        for chain in _chains(content.parent):
            if name in chain:
                yield Use(chain[: chain.index(name) + 1], content.start_byte)


def _of_name(node: Node, holder: Node, name: str) -> Found:
    at = node.start_byte
    if holder.type in ("dotted_name", "aliased_import") and (statement := enclosing(node, _IMPORTS)):
        yield from _imported(node, statement, name)
    elif holder.type in _DEFINITIONS and field(holder, "name") == node:
        yield from _placed(holder, _defined(holder, name), name)
    elif holder.type == "keyword_argument" and field(holder, "name") == node:
        callee = _chains(field(parent(holder.parent), "function"))
        yield from (Use(chain, at) for chain in extended(callee, TAKES, name))
    elif holder.type == "attribute" and field(holder, "attribute") == node:
        yield from _used(holder)
        assignment, owner = holder.parent, enclosing(node, ("class_definition",))
        is_set = kind(assignment) == "assignment" and field(assignment, "left") == holder
        if is_set and owner and text(first(holder)) == "self":
            leads = _chains(field(assignment, "type") or field(assignment, "right"))
            yield Binding(at, leads, owner=text(field(owner, "name")))
            yield from (Use(chain, at) for chain in extended(_bases(owner), name))
    elif bound := list(_bound(node, name)):
        yield from bound
    else:
        yield from _used(node)


def _imported(node: Node, statement: Node, name: str) -> Found:
    at, module = node.start_byte, text(field(statement, "module_name"))
    entry = enclosing(node, ("aliased_import",)) or node.parent
    if entry not in statement.children_by_field_name("name"):
        return
    imported, alias = text(field(entry, "name") or entry), text(field(entry, "alias"))
    if module:
        chain: Chain = (MODULE + module, imported)
    else:
        chain = (MODULE + (imported if alias else imported.partition(".")[0]),)
    scope = _scope(statement)
    if name == (alias or imported.partition(".")[0]):
        yield Binding(at, (chain,), alias=True, scope=scope)
    if module and name == imported:
        yield Use(chain, at, "export" if alias and not scope else "import", alias)


def _defined(node: Node, name: str) -> Binding:
    if node.type == "class_definition":
        # Without a constructor of its own, a class that takes keywords is a dataclass or the like.
        return Binding(node.start_byte, _bases(node), () if _has_constructor(node) else ((name,),))
    if declared := field(node, "return_type"):
        return Binding(node.start_byte, _chains(declared), ())
    results = syntax.descendants(field(node, "body"), ("return_statement", "yield"), (*_DEFINITIONS, "call"))
    return Binding(node.end_byte - 1, gathered(_chains, results), ())


def _bound(node: Node, name: str) -> Found:
    """Yield the definition, if this is a parameter or the target of an assignment, a loop or an `as`."""
    at, target = node.start_byte, node
    while target.parent and target.parent.type in _PATTERNS:
        target = target.parent
    if not (site := target.parent):
        return
    if site.type in ("parameters", "lambda_parameters") or (
        site.type in _PARAMETERS and first(site) == target
    ):
        function = enclosing(node, ("function_definition", "lambda"))
        leads = _chains(field(site, "type") or field(site, "value"))
        yield Binding(at, leads, scope=span(field(function, "body")))
    elif site.type == "as_pattern_target":
        yield from _placed(site, Binding(at, _chains(first(site.parent))), name)
    elif site.type == "named_expression" and first(site) == target:
        yield from _placed(site, Binding(at, _chains(field(site, "value"))), name)
    elif site.type in ("assignment", "for_statement", "for_in_clause") and first(site) == target:
        value = field(site, "type") or field(site, "right")
        if text(value).endswith(("TypeAlias", "Final")):
            value = field(site, "right")
        is_alias = site.type == "assignment" and target == node and kind(value) in ("identifier", "attribute")
        definition = Binding(at, _chains(value), alias=is_alias)
        if site.type == "for_in_clause":
            yield definition._replace(scope=span(site.parent))
        else:
            yield from _placed(site, definition, name)


def _placed(node: Node, definition: Binding, name: str) -> Found:
    """Yield a definition as a member, a local or a symbol of the module, by where it stands."""
    around = enclosing(node, _DEFINITIONS)
    if around and around.type == "class_definition":
        yield definition._replace(owner=text(field(around, "name")), alias=False)
        yield from (Use(chain, node.start_byte) for chain in extended(_bases(around), name))  # An override.
        if node.type != "class_definition":
            return
    yield definition._replace(scope=span(field(around, "body")))
    if not around:
        yield Use((name,), node.start_byte, "export", name)


def _scope(node: Node) -> tuple[int, int] | None:
    return span(field(enclosing(node, _DEFINITIONS), "body"))


def _used(node: Node) -> Found:
    holder = node.parent
    role: Role = "read"
    passes = ""
    if kind(holder) == "subscript" and first(holder) == node:  # As in `Stack[int]()`.
        holder = parent(holder)
    if kind(holder) in ("call", "decorator", "raise_statement"):
        role = "run" if kind(parent(holder)) == "expression_statement" else "call"
    elif kind(holder) == "argument_list" and (subclass := parent(holder)) and field(subclass, "name"):
        role, passes = "call" if _has_constructor(subclass) else "read", text(field(subclass, "name"))
    elif kind(holder) == "assignment" and kind(first(holder)) == "identifier":
        passes = text(first(holder))
    yield from (Use(chain, node.start_byte, role, passes) for chain in _chains(node))


def _has_constructor(node: Node) -> bool:
    methods = syntax.descendants(field(node, "body"), _DEFINITIONS)
    return any(text(field(each, "name")) == "__init__" for each in methods)


def _bases(node: Node | None) -> tuple[Chain, ...]:
    return gathered(_chains, [field(each, "value") or each for each in parts(field(node, "superclasses"))])


def _chains(node: Node | None) -> tuple[Chain, ...]:
    """Return where the value of an expression, or the members of a type, come from."""
    if node is None:
        return ()
    match node.type:
        case "identifier":
            name = text(node)
            if name in ("self", "cls", "Self") and (owner := enclosing(node, ("class_definition",))):
                name = text(field(owner, "name"))
            return ((name,),)
        case "attribute" | "member_type":
            return extended(_chains(first(node)), text(parts(node)[-1]))
        case "call":
            callee, arguments = field(node, "function"), parts(field(node, "arguments"))
            if text(callee) == "super":
                return _bases(enclosing(node, ("class_definition",)))
            if text(callee).rpartition(".")[2] in _PASSING:
                return gathered(_chains, arguments[:1])
            if text(field(callee, "attribute")) in _PICKING:
                return _chains(callee) + _chains(first(callee))
            return _chains(callee)
        case "subscript":
            is_type = text(first(node)).rpartition(".")[2][:1].isupper() or enclosing(node, ("type",))
            return gathered(_chains, parts(node) if is_type else parts(node)[:1])
        case "conditional_expression":
            return gathered(_chains, parts(node)[::2])
        case "list_comprehension" | "generator_expression" | "assignment":
            return _chains(field(node, "body") or field(node, "right"))
        case "string" if kind(node.parent) == "type" and not _is_literal(node):
            return tuple(tuple(each.split(".")) for each in re.findall(_DOTTED, text(node)))
        case each if each in _TRANSPARENT:
            return gathered(_chains, parts(node)[:20])
    return ()


def _is_literal(string: Node) -> bool:
    return text(first(enclosing(string, ("generic_type",)))) == "Literal"


# Functions whose result has the type of their first argument, and methods that return what a container holds.
_PASSING = frozenset({"cast", "copy", "deepcopy", "enumerate", "iter", "list", "next", "reversed", "sorted"})
_PICKING = frozenset({"copy", "get", "items", "pop", "values"})
