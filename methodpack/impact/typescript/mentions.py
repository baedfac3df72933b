"""Where a TypeScript or JavaScript file defines a name, and where it uses it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from methodpack.impact import syntax
from methodpack.impact.names import (
    EXPORTS,
    IMPORTS,
    MODULE,
    STARS,
    TAKES,
    Binding,
    Chain,
    Found,
    Role,
    Use,
    extended,
)
from methodpack.impact.syntax import enclosing, field, first, kind, parent, parts, span, text
from methodpack.impact.typescript.expressions import (
    ACCESSES,
    CLASSES,
    FUNCTIONS,
    bases,
    chains,
    commonjs_name,
    expected,
    name_of,
    required,
    takes,
    unquoted,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_SPECIFIER = re.compile(rb"""(?:from|import|require)\s*\(?\s*["']""")
_DEFAULT = re.compile(rb"export\s+default|module\.exports(?=\s*=)|export\s*=")
_BLOCKS = ("statement_block", "for_statement", "for_in_statement", "switch_body")
_BODIES = ("class_body", "interface_body", "object_type", "enum_body", "object")
_TYPES = ("interface_declaration", "type_alias_declaration", "enum_declaration", "internal_module", "module")
_PARAMETERS = ("required_parameter", "optional_parameter")
_FIELDS = ("public_field_definition", "property_signature", "enum_assignment")
_DECLARATIONS = frozenset({*FUNCTIONS, *CLASSES, *_TYPES, *_FIELDS, "variable_declarator", "type_parameter"})
_PATTERNS = (
    "array_pattern",
    "rest_pattern",
    "assignment_pattern",
    "object_assignment_pattern",
    "pair_pattern",
)
_CALLS = ("call_expression", "new_expression", "jsx_opening_element", "jsx_self_closing_element")


def mentions(root: Node, code: bytes, name: str) -> Found:
    if name in (STARS, IMPORTS, "default"):
        for quote in syntax.nodes_at(root, code, _SPECIFIER):
            if (string := quote.parent) and string.type == "string":
                yield from _of_specifier(string, name)
    if name == "default":
        for token in syntax.nodes_at(root, code, _DEFAULT):
            yield from _default_export(token)
    if name not in (STARS, IMPORTS):
        for node in syntax.occurrences(root, code, name):
            if node.end_byte - node.start_byte == len(name.encode()) and (holder := node.parent):
                yield from _of_name(node, holder, name)


def _of_specifier(string: Node, name: str) -> Found:
    holder, at, module = string.parent, string.start_byte, (MODULE + unquoted(string),)
    call = parent(holder) if required(parent(holder)) else None
    if not call and kind(holder) not in ("import_statement", "export_statement", "import_require_clause"):
        return
    if name == IMPORTS:
        yield Use(module, at, "import")
    elif name == STARS:
        is_star = kind(holder) == "export_statement" and not first(
            holder, "export_clause", "namespace_export"
        )
        is_assigned = commonjs_name(field(parent(call), "left")) == "default"
        if is_star or is_assigned or kind(parent(call)) == "spread_element":
            yield Binding(at, (module,), owner=EXPORTS)
    elif local := first(first(holder, "import_clause") or holder, "identifier"):
        yield Use((*module, "default"), at, "import", text(local))
    elif call and kind(call.parent) == "variable_declarator" and kind(first(call.parent)) == "identifier":
        yield Use((*module, "default"), at, "import", text(first(call.parent)))
    elif call and commonjs_name(field(call.parent, "left")):
        yield Use((*module, "default"), at, "export", commonjs_name(field(call.parent, "left")))
    elif call and kind(call.parent) != "member_expression" and not field(call.parent, "name"):
        yield Use((*module, "default"), at)  # Called at once, or loaded lazily.


def _default_export(token: Node) -> Found:
    if kind(token.parent) == "export_statement":
        value = field(token.parent, "declaration") or parts(token.parent)[-1]
    elif commonjs_name(token.parent) and (right := field(parent(token.parent), "right")):
        value = right
    else:
        return
    if value.type.endswith("_declaration"):
        yield Binding(value.start_byte, ((name_of(value),),), alias=True, owner=EXPORTS)
    else:
        yield _holding(value, value.start_byte)._replace(owner=EXPORTS)
        if value.type == "class" and not field(value, "name"):
            yield Binding(value.start_byte, bases(value), takes(value) or None)


def _of_name(node: Node, holder: Node, name: str) -> Found:
    at = node.start_byte
    if node.type == "string_fragment":
        if (lookup := enclosing(node, ("lookup_type", "subscript_expression"))) and lookup.end_byte - at < 99:
            yield from (Use(chain, at) for chain in chains(lookup) if chain[-1] == name)
    elif "identifier" not in node.type and node.type != "default":
        return
    elif holder.type in ("import_specifier", "export_specifier"):
        yield from _specified(node, holder)
    elif holder.type in ("import_clause", "namespace_import", "namespace_export", "import_require_clause"):
        source = field(holder, "source") or field(enclosing(node, _STATEMENTS), "source")
        module = (MODULE + unquoted(source),)
        # CommonJS makes no difference between a module and its default export.
        leads = (module,) if holder.type.startswith("namespace") else ((*module, "default"), module)
        yield Binding(at, leads, alias=True, owner=EXPORTS if holder.type == "namespace_export" else "")
    elif node.type == "default":
        return
    elif holder.type == "enum_body" or (holder.type in _DECLARATIONS and field(holder, "name") == node):
        yield from _declared(node, node if holder.type == "enum_body" else holder, name)
    elif node.type == "shorthand_property_identifier_pattern" or _is_bound(node, holder):
        yield from _bound(node, name)
    elif holder.type == "pair_pattern" and holder.parent:
        yield from _destructured(holder.parent, name, at, text(field(holder, "value")))
    elif node.type == "shorthand_property_identifier":
        yield from _keyed(node, node, name)
        yield from _used(node, ((name,),))
    elif holder.type == "pair" and field(holder, "key") == node:
        yield from _keyed(holder, field(holder, "value") or node, name)
    elif holder.type == "jsx_attribute":
        yield from (Use(each, at) for each in extended(chains(field(holder.parent, "name")), TAKES, name))
    elif holder.type in ACCESSES and first(holder) != node:
        yield from _accessed(holder, name)
    elif node.type in ("identifier", "type_identifier"):
        yield from _used(node, ((name,),))


_STATEMENTS = ("import_statement", "export_statement")


def _specified(node: Node, specifier: Node) -> Found:
    at, name = node.start_byte, unquoted(field(specifier, "name"))
    alias = field(specifier, "alias") or field(specifier, "name")
    source = field(enclosing(specifier, _STATEMENTS), "source")
    chain = (MODULE + unquoted(source), name) if source else (name,)
    is_export = specifier.type == "export_specifier"
    if text(node) == text(alias):
        yield Binding(at, (chain,), alias=True, owner=EXPORTS if is_export else "")
    if text(node) == name:
        yield Use(chain, at, "export" if is_export else "import", unquoted(alias))


def _holding(value: Node | None, at: int) -> Binding:
    """Return the definition of a name that is given this value."""
    while kind(value) in ("await_expression", "parenthesized_expression"):
        value = first(value)
    leads = chains(value)
    if required(value):
        return Binding(at, (*leads, *extended(leads, "default")), alias=True)
    is_alias = kind(value) in ("identifier", "shorthand_property_identifier", "member_expression")
    if kind(value) == "class" and field(value, "name"):
        return Binding(at, ((name_of(value),),), alias=True)
    return Binding(at, leads, takes(value) or None, alias=is_alias)


def _declared(name_node: Node, node: Node, name: str) -> Found:
    at, annotation = name_node.start_byte, field(node, "type")
    if node.type in CLASSES or node.type == "interface_declaration":
        definition = Binding(at, bases(node), takes(node) or None)
    elif node.type in FUNCTIONS:
        definition = Binding(node.end_byte - 1, chains(node), takes(node))
    elif annotation:
        definition = Binding(at, chains(annotation), takes(annotation) or None)
    else:
        definition = _holding(field(node, "value") or field(node, "constraint"), at)
    if kind(body := node.parent) == "object":
        yield from _keyed(node, node, name)
    elif kind(body) in _BODIES:
        owner = body if kind(body) == "object_type" else parent(body)
        yield definition._replace(owner=name_of(owner) or "<unnamed>", alias=False)
        yield from (Use(chain, at) for chain in extended(bases(owner), name))  # It may be an override.
    elif node.type == "type_parameter":
        yield definition._replace(alias=False, scope=span(parent(body)))
    else:
        yield from _variable(node, definition, name)


def _variable(node: Node, definition: Binding, name: str) -> Found:
    block, at = enclosing(node, _BLOCKS), definition.at
    yield definition._replace(scope=span(block))
    statement = node.parent
    while kind(statement) in ("lexical_declaration", "variable_declaration", "ambient_declaration"):
        statement = parent(statement)
    if not statement or statement.type != "export_statement":
        if kind(statement) == "assignment_expression" and (exported := commonjs_name(first(statement))):
            yield Use((name,), at, "export", exported)
    elif block:
        yield Binding(at, ((name,),), alias=True, owner=name_of(block.parent) or "<unnamed>")
    elif any(token.type == "default" for token in statement.children):
        yield Use((name,), statement.start_byte, "export", "default")
    else:
        yield Binding(statement.start_byte, ((name,),), alias=True, owner=EXPORTS)
        yield Use((name,), statement.start_byte, "export", name)


def _is_bound(node: Node, holder: Node) -> bool:
    if holder.type in ("array_pattern", "rest_pattern"):
        return True
    slot = _BINDING_FIELDS.get(holder.type)
    return slot is not None and field(holder, slot) == node


_BINDING_FIELDS = {
    **dict.fromkeys(_PARAMETERS, "pattern"),
    **dict.fromkeys(("arrow_function", "catch_clause"), "parameter"),
    **dict.fromkeys(("assignment_pattern", "for_in_statement"), "left"),
    "pair_pattern": "value",
}


def _bound(node: Node, name: str) -> Found:
    """Yield the definition of a parameter, a loop's variable or a name in a pattern."""
    at, site = node.start_byte, node.parent
    while kind(site) in (*_PATTERNS, "object_pattern"):
        site = parent(site)
    if not site:
        return
    leads = _source(node)
    if node.type == "shorthand_property_identifier_pattern" and (
        pattern := enclosing(node, ("object_pattern",))
    ):
        yield from _destructured(pattern, name, at, name)
    if site.type == "variable_declarator":
        is_alias = kind(node.parent) not in ("array_pattern", "rest_pattern")
        yield from _variable(site, Binding(at, leads, alias=is_alias), name)
    elif site.type != "assignment_expression":
        function = parent(site.parent) if site.type in _PARAMETERS else site
        yield Binding(at, leads, scope=span(field(function, "body") or site))
        if any(token.type in ("accessibility_modifier", "readonly") for token in site.children):
            yield Binding(at, leads, owner=name_of(enclosing(site, CLASSES)) or "<unnamed>")


def _source(node: Node) -> tuple[Chain, ...]:
    """Return where the value that a pattern, or a part of one, receives comes from."""
    if not (holder := node.parent):
        return ()
    if node.type == "shorthand_property_identifier_pattern":
        pattern = enclosing(node, ("object_pattern",))
        return extended(_source(pattern), text(node)) if pattern else ()
    if holder.type == "pair_pattern" and holder.parent:
        return extended(_source(holder.parent), text(field(holder, "key")))
    if holder.type in (*_PATTERNS, "object_pattern"):
        return _source(holder)
    if declared := field(holder, "type") or field(holder, "value") or field(holder, "right"):
        return chains(declared)
    if not (function := parent(holder.parent) if holder.type in _PARAMETERS else holder):
        return ()
    if kind(function.parent) == "variable_declarator":
        return takes(field(function.parent, "type"))
    # A callback is given what its taker declares or, as in `orders.map(…)`, what the receiver holds.
    callee = field(parent(function.parent), "function")
    return expected(function) + chains(field(callee, "object"))


def _destructured(pattern: Node, name: str, at: int, local: str) -> Found:
    for chain in extended(_source(pattern), name):
        role: Role = "import" if chain[-2].startswith(MODULE) else "read"
        yield Use(chain, at, role, local if local.isidentifier() else "")


def _keyed(entry: Node, value: Node, name: str) -> Found:
    """Yield what an entry of an object literal defines, and the member of a type that it supplies."""
    if not (literal := entry.parent):
        return
    at, definition = entry.start_byte, _holding(value, entry.start_byte)
    yield from (Use(chain, at) for chain in extended(expected(literal), name))
    if commonjs_name(field(literal.parent, "left")) == "default":
        yield definition._replace(owner=EXPORTS)
    elif (owner := name_of(literal)) and not field(literal.parent, "type"):
        yield definition._replace(owner=owner)


def _accessed(access: Node, name: str) -> Found:
    at, assignment = access.start_byte, access.parent
    if kind(assignment) == "assignment_expression" and first(assignment) == access:
        definition = _holding(field(assignment, "right"), at)
        if commonjs_name(access) == name:
            yield definition._replace(owner=EXPORTS)
        elif kind(first(access)) == "this" and (owner := enclosing(access, CLASSES)) and not bases(owner):
            yield definition._replace(owner=name_of(owner) or "<unnamed>", alias=False)
    yield from _used(access, chains(access))


def _used(node: Node, found: tuple[Chain, ...]) -> Found:
    role, passes = _role(node)
    yield from (Use(chain, node.start_byte, role, passes) for chain in found)


def _role(node: Node) -> tuple[Role, str]:
    """Return what is done with an expression, and the name that may hand it on."""
    holder = node.parent
    if kind(holder) in _CALLS and first(holder) == node:
        return ("run" if kind(parent(holder)) == "expression_statement" else "call"), ""
    if kind(holder) == "export_statement":
        return "export", "default"
    if exported := commonjs_name(field(holder, "left")) if field(holder, "right") == node else "":
        return "export", exported
    literal = parent(holder) if kind(holder) == "pair" else holder
    if kind(literal) == "object" and commonjs_name(field(parent(literal), "left")) == "default":
        return "export", unquoted(field(holder, "key") or node)
    if kind(holder) == "variable_declarator" and required(first(node)):
        return "import", name_of(holder)
    declaration = enclosing(node, _HANDING_ON)
    passes = "" if kind(declaration) in _BARRIERS else name_of(declaration)
    if kind(holder) == "extends_clause":
        methods = parts(field(declaration, "body"), "method_definition")
        return ("call" if "constructor" in map(name_of, methods) else "read"), passes
    return "read", passes if passes.isidentifier() else ""


_BARRIERS = ("statement_block", "class_body", "interface_body", "object")
_HANDING_ON = frozenset({*_BARRIERS, *CLASSES, *_TYPES, "variable_declarator", "function_declaration"})
