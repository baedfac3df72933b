"""PyYAML's node tree, with positions that can be edited by."""

import copy
import json
import re
from typing import Any

import yaml
from yaml.composer import Composer

from methodpack.errors import Refusal
from methodpack.formats.lines import number_at

_BARE_WORD = re.compile(r"(?!(?:true|false|yes|no|on|off|null|y|n)\Z)[a-z][\w./-]*", re.I | re.A)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class PlacingComposer(Composer):
    """Put before a C loader, whose own composer overflows the C stack on deeply nested input."""

    peek_event: Any

    def __init__(self, text: str) -> None:
        super().__init__()
        super(Composer, self).__init__(text)  # type: ignore[call-arg]

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()
        node = super().compose_node(parent, index)
        if not isinstance(event, yaml.AliasEvent):
            return node
        # PyYAML gives an alias the position of its anchor.
        alias = copy.copy(node)
        alias.start_mark, alias.end_mark = event.start_mark, event.end_mark
        return alias


def load(loader_type: Any, text: str, first_line: int = 1) -> tuple[yaml.Node | None, Any]:
    """The node tree and the data of one document. `text` has no BOM, which libyaml does not count."""
    loader = loader_type(text)
    try:
        root = loader.get_single_node()
        return root, None if root is None else loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        raise _explain(error, text, first_line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + first_line
        raise Refusal("invalid YAML: a control character", "Remove it.", line=line) from None
    except RecursionError:
        raise Refusal("the YAML is nested too deeply", "Flatten it.", line=first_line) from None


def start_of(node: yaml.Node) -> int:
    return int(node.start_mark.index)


def end_of(node: yaml.Node, text: str) -> int:
    """Where the node's own text ends. PyYAML's mark takes in the comments and blank lines after it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        if start_of(last) >= start_of(node):
            return end_of(last, text)
    return start_of(node) + len(text[start_of(node) : node.end_mark.index].rstrip(" \t\r\n"))


def scalar(value: str | bool | int | float | None) -> str:
    """One line that YAML 1.1 and 1.2 both read as `value`."""
    if isinstance(value, str) and _BARE_WORD.fullmatch(value):
        return value
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _explain(error: yaml.MarkedYAMLError, text: str, first_line: int) -> Refusal:
    offset = error.problem_mark.index if error.problem_mark else 0
    line = number_at(text, min(offset, len(text.rstrip()))) + first_line - 1
    hint = "Mend that line and run again."
    if "mapping values are not allowed" in str(error.problem):
        hint = "Put quotes around a value that contains ': '."
    return Refusal(f"invalid YAML: {error.problem}", hint, line=line)
