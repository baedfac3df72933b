"""Renaming a skill whose name another pack has taken, for the hosts that know no `pack:` prefix."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from methodpack.formats import frontmatter
from methodpack.packs.model import Component, Content, Pack
from methodpack.packs.names import MAX_SKILL_NAME


def with_new_names(pack: Pack, names: Collection[str]) -> Pack:
    """Return the pack with these skills called `pack-name`, and with its own references following them."""
    new = {
        each.folder: f"{pack.name}-{each.folder}"[:MAX_SKILL_NAME].rstrip("-")
        for each in pack.skills
        if each.name in names
    }
    if not new:
        return pack
    skills = tuple(_renamed(each, pack.name, new) for each in pack.skills)
    return replace(
        pack,
        skills=skills,
        entry=next((each for each in skills if pack.entry and each.name == pack.entry.name), None),
        components=tuple(_renamed(each, pack.name, new) for each in pack.components),
    )


def _renamed(component: Component, pack: str, new: Mapping[str, str]) -> Component:
    # A name is a plain word too, so it counts only where it is plainly meant as the skill's.
    name = f"({'|'.join(map(re.escape, new))})"
    forms = (
        rf"(?<![\w-]){pack}:{name}(?![\w-])",
        rf"(?<=\.\./){name}(?=/)",
        rf"(?<=`){name}(?=`)",
        rf"(?<=(?<![^\s`(])[/$]){name}(?![\w/-]|\.\w)",
        rf"(?<![\w:/-]){name}(?=\** skill\b)",
    )
    reference = re.compile("|".join(forms))

    def followed(content: Content) -> Content:
        text = content.data.decode(errors="surrogateescape")
        text = reference.sub(lambda found: new[found[found.lastindex or 0]], text)
        return content._replace(data=text.encode(errors="surrogateescape"))

    files = {path: followed(each) if path.endswith(".md") else each for path, each in component.files.items()}
    result = replace(component, files=files)
    if component.kind == "skill" and (folder := new.get(component.folder)):
        result = replace(result.with_text(frontmatter.put(result.text, "name", folder)), folder=folder)
    before = {path: each for path, each in component.files.items() if result.files[path] != each}
    return replace(result, as_written={**before, **component.as_written})
