"""The words that the model gets: full and slim blocks, rendered from templates."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.formats import blocks
from methodpack.packs.model import Pack, Skill
from methodpack.packs.templating import MAX_SLIM, combinations, context_of, prefix_of, slim_block, slim_fits
from methodpack.runtime import free_text
from methodpack.runtime.gate import fixed_line, join, settings_key, text_for
from methodpack.wanted.templates import Renderer, template

MAX_INDEX = 4000
SUMMARY_LENGTH = 130


class Texts(Struct, frozen=True):
    """A pack's texts. The gate cannot render, so `rules` and `slim` have each combination of settings."""

    pack: str
    rules: Mapping[str, str]
    slim: Mapping[str, str]
    index: str
    pointer: str
    naming: str = ""  # The end of the rules.

    def block(
        self,
        state: str,
        settings: Mapping[str, str],
        bootstrap: str = "",
        index: bool = True,
        lean: bool = False,
    ) -> str:
        """Return a block's body. A `lean` one is for a host with a gate and the pack's own skill names."""
        if state == "slim":
            body = slim_block(self.pack, text_for(self.slim, settings), settings)
        else:
            opening = blocks.as_text(bootstrap).strip() or self.pointer * (not lean)
            rules = text_for(self.rules, settings)
            rules = rules.removesuffix(self.naming).rstrip() if lean else rules
            line = fixed_line(self.pack, "auto", settings)
            body = join([rules, self.index * index, opening, line]) + "\n"
        return blocks.as_text(body) if any(map(free_text.is_quoted, settings.values())) else body

    def variants(self, settings: Mapping[str, str], bootstrap: str) -> tuple[str, ...]:
        """Return each form that the block can take, or refuse settings that the slim one has no room for."""
        if (excess := len(self.block("slim", settings)) - MAX_SLIM) > 0:
            keys = " or ".join(key for key, value in settings.items() if free_text.is_quoted(value))
            raise Refusal(
                f"the slim block of {self.pack} would be {excess} over its {MAX_SLIM} characters",
                f"Set a shorter {keys} under [packs.{self.pack}] in the config, and run again.",
            )
        forms = (("slim", ""), ("full", ""), ("full", bootstrap))
        texts = (
            self.block(state, settings, opening, index) for index in (True, False) for state, opening in forms
        )
        return tuple(dict.fromkeys([*texts, self.block("full", settings, "", False, True)]))


def state_of(body: str, pack: str) -> str | None:
    """Return slim or full, as the block's own mode line says."""
    modes = re.findall(rf"(?m)^{re.escape(pack)} mode: (auto|explicit)\b", body)
    return {"auto": "full", "explicit": "slim"}[modes[-1]] if modes else None


def render_texts(renderer: Renderer, pack: Pack, skills: Sequence[Skill], entry: Skill | None) -> Texts:
    context = context_of(pack, skills, entry)

    def text(kind: str, settings: Mapping[str, str]) -> str:
        source = pack.templates.get(kind) or template(f"blocks/{kind}.md.j2")
        origin = f"the {kind} template of {pack.name}"
        rendered = renderer.text(source, {**context, "settings": settings}, origin, kind in pack.templates)
        return blocks.as_text(rendered).strip()

    naming, prefix = "plugin-naming" if pack.plugin else "naming", prefix_of(skills, entry)
    odd = (each for each in skills if each.folder not in (each.name, prefix + each.name))
    renamed = [f"`{pack.name}:{each.name}` is `{each.folder}`." for each in odd]
    rules, slim, names = {}, {}, " ".join([text(naming, {}), *renamed])
    for settings in combinations(pack):
        key = settings_key(settings)
        rules[key] = join([text("full", settings), names])
        slim[key] = text("slim", settings)
        if not slim_fits(pack.name, slim[key], settings):
            raise Refusal(
                f"the slim block of {pack.name} is over {MAX_SLIM} characters with its mode line",
                "Shorten the pack's slim template, or install under a shorter --name.",
            )
    index = _index([each for each in skills if each is not entry and not each.explicit_only])
    return Texts(pack.name, rules, slim, index, text("pointer", {}) if entry else "", names)


def _index(skills: Sequence[Skill]) -> str:
    """Say which skill is for what, as Codex sends only names. A large pack is left to the host's list."""
    lines = [f"- `{skill.folder}`: {_summary(skill.description)}" for skill in skills]
    text = "\n".join(["Which skill is for what:", *lines])
    return blocks.as_text(text).strip() if lines and len(text) <= MAX_INDEX else ""


def _summary(description: str) -> str:
    line = " ".join(description.split())
    return line if len(line) <= SUMMARY_LENGTH else line[:SUMMARY_LENGTH].rsplit(" ", 1)[0] + "..."
