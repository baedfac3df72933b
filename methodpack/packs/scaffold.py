"""The files of a new pack."""

from methodpack import bundled
from methodpack.packs.names import valid_pack_name

# Not Jinja, because one of the files is itself a Jinja template.
_PLACEHOLDER = "PACKNAME"


def scaffold(name: str) -> dict[str, str]:
    valid_pack_name(name)
    root = bundled.TEMPLATES / "new-pack"
    files = {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(root.rglob("*.in"))
    }
    return {
        path.removesuffix(".in").replace(_PLACEHOLDER, name): text.replace(_PLACEHOLDER, name)
        for path, text in files.items()
    }
