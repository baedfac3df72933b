"""A pack worked out for its hosts: which skills go where, in which mode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from methodpack.errors import Refusal
from methodpack.hosts.catalog import find_profile
from methodpack.hosts.host import Host, home_of
from methodpack.hosts.roots import choose_roots
from methodpack.packs.model import Pack, Skill
from methodpack.reconcile import intent, modes
from methodpack.reconcile.members import Member
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import Receipt
from methodpack.reconcile.rendering import Renderer
from methodpack.reconcile.texts import Texts, render_texts
from methodpack.runtime.files import decode
from methodpack.runtime.gate import bootstrap_text, skill_body
from methodpack.runtime.places import inside


@dataclass(frozen=True)
class Install:
    scope: str
    member: Member
    stored: modes.Stored
    hosts: Sequence[Host]
    skills: Sequence[Skill]  # Those chosen and not disabled.
    roots: Mapping[str, Sequence[Host]]  # Each with the hosts that read it.
    renderer: Renderer

    @property
    def pack(self) -> Pack:
        return self.member.pack

    @property
    def name(self) -> str:
        return self.pack.name

    @cached_property
    def entry(self) -> Skill | None:
        wanted = self.pack.entry
        return next((skill for skill in self.skills if wanted and skill.name == wanted.name), None)

    @cached_property
    def texts(self) -> Texts:
        return render_texts(self.renderer, self.pack, self.skills, self.entry)

    def root(self, host: Host) -> str:
        return next((root for root, readers in self.roots.items() if host in readers), "")

    def folders(self, skill: Skill) -> list[str]:
        return [f"{root}/{skill.folder}" for root in self.roots]

    def entry_file(self, host: Host) -> str:
        return f"{self.root(host)}/{self.entry.folder}/SKILL.md" if self.entry else ""

    def bootstrap(self, plan: Plan, host: Host) -> str:
        """From the installed copy, so that the user's edits reach the model."""
        data = plan.draft.read(path) if (path := self.entry_file(host)) else None
        # Blocks travel with dotfiles to machines where the home is elsewhere.
        shown = f"~{path.removeprefix(plan.places.home)}" if inside(path, plan.places.home) else path
        return bootstrap_text(shown, skill_body(decode(data, path))) if data else ""

    def has_gate(self, host: Host) -> bool:
        return bool(self.skills) and host.has_gate

    def has_bootstrap(self, host: Host) -> bool:
        """Project files are read by many hosts, so at project scope only a gate gives it."""
        if host.profile.bootstrap == "none" or self.entry is None:
            return False
        return self.scope == "user" or self.has_gate(host)

    def events(self, host: Host) -> list[str]:
        """Those that we listen to on this host."""
        wanted = {hook.event for hook in self.pack.hooks} | ({"start"} if self.has_gate(host) else set())
        return [event for event in host.events if event in wanted]


def work_out(plan: Plan, scope: str, member: Member, last: Receipt) -> Install:
    pack, choice = member.pack, member.choice
    stored = modes.stored(plan, scope, pack.name, pack.settings)
    record = last.packs.get(pack.name)
    known = record.homes if record else {}
    try:
        profiles = [find_profile(plan.catalog, word, stored.mode) for word in choice.hosts or ["generic"]]
    except Refusal as error:
        raise error.at(intent.choices_file(plan.places, scope)) from None
    hosts = []
    for profile in {each.host: each for each in profiles}.values():
        homes = {*known.get(profile.host, ()), *filter(None, [member.new_homes.get(profile.host)])}
        chosen = sorted(homes) if homes and scope == "user" else [home_of(profile, plan.places)]
        hosts += [Host(profile, plan.places, scope, home) for home in chosen]
    skills = [
        skill
        for skill in pack.skills
        if skill.name not in choice.disabled and (not choice.skills or skill.name in choice.skills)
    ]
    roots = choose_roots(hosts, pack.name, plan.draft.real) if skills else {}
    return Install(scope, member, stored, hosts, skills, roots, Renderer(record.rendered if record else {}))
