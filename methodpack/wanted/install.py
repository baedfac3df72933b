"""An install is one member worked out for its hosts: which skills go where, and in which mode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from methodpack.errors import naming
from methodpack.hosts.catalog import Catalog, find_profile
from methodpack.hosts.host import Host, home_of
from methodpack.hosts.roots import choose_roots
from methodpack.intent import modes, overlays
from methodpack.intent.choices import choices_file
from methodpack.intent.members import Member
from methodpack.packs.model import SKILLS_ONLY, Component, Pack, Skill
from methodpack.runtime.event_names import NAMES
from methodpack.runtime.files import decode
from methodpack.runtime.gate import bootstrap_text, skill_body
from methodpack.runtime.places import inside
from methodpack.storage import Disk, Receipt
from methodpack.storage.allowed_code import Code
from methodpack.wanted.block_text import Texts, render_texts
from methodpack.wanted.instruction_files import configured
from methodpack.wanted.pack_code import code_of, without_any_code
from methodpack.wanted.templates import Renderer


@dataclass(frozen=True, eq=False, repr=False)
class Install:
    """One pack as it is placed in one scope."""

    scope: str
    member: Member
    pack: Pack  # The member's, less its code if the user chose to do without that.
    stored: modes.StoredMode
    hosts: Sequence[Host]
    skills: Sequence[Skill]  # Those chosen and not disabled.
    roots: Mapping[str, Sequence[Host]]  # Each with the hosts that read it.
    renderer: Renderer
    withheld: frozenset[str] = frozenset()  # Components written without their code, for lack of consent.
    components: Sequence[Component] = ()  # The chosen commands, subagents and rules.
    may_connect: bool = True  # What the launcher cannot hold back, such as a server's URL, is written.
    renews_commands: bool = False  # Commands in the first release's spelling get today's.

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

    @cached_property
    def code(self) -> list[Code]:
        return list(code_of(self.pack, [*self.skills, *self.components]))

    @cached_property
    def plugin_folders(self) -> dict[str, str]:
        """The folder of the whole plugin, for each root that a host loads it from."""
        native = (
            root for root, hosts in self.roots.items() if any(each.profile.loads_plugins for each in hosts)
        )
        return {root: f"{root}/{self.name}" for root in native} if self.pack.plugin else {}

    def is_native(self, host: Host) -> bool:
        """Tell whether the host loads the pack as a plugin, so that nothing is converted for it."""
        return bool(self.pack.plugin) and host.profile.loads_plugins

    @property
    def plainly_named(self) -> Sequence[Skill]:
        """The skills that some host knows by their name alone, so that no other pack can have it."""
        return () if all(map(self.is_native, self.hosts)) else self.skills

    def converts_inserts(self, root: str) -> bool:
        """Tell whether the shell inserts of the skills in a root become requests to the model."""
        runs_them = any(each.profile.loads_plugins for each in self.roots[root])
        return self.pack.loader > SKILLS_ONLY and not runs_them

    def of_kind(self, kind: str) -> list[Component]:
        return [each for each in self.components if each.kind == kind]

    def is_hidden(self, component: Component) -> bool:
        """Tell whether we keep it from the model. An older pin leaves the author's wish to each host."""
        return self.stored.strict or (component.explicit_only and self.pack.loader > SKILLS_ONLY)

    def is_switched_off(self, host: Host) -> bool:
        """Tell whether the host's settings hide the disabled pack, so that a narrower scope can show it."""
        return self.stored.disabled and any("user" in each.path for each in host.profile.switches)

    @property
    def hook_code(self) -> str:
        """The name of the folder that the pack's hooks and servers run from, if it has any."""
        return next((each.name for each in self.code if not each.skill), "")

    def root(self, host: Host) -> str:
        return next((root for root, readers in self.roots.items() if host in readers), "")

    def folder_in(self, root: str, component: Component) -> str:
        plugin = self.plugin_folders.get(root)
        return f"{plugin}/{component.path}" if plugin else f"{root}/{component.folder}"

    def folders(self, component: Component) -> list[str]:
        """Return the folders that hold the component's files as they are, unconverted."""
        roots = self.roots if component.kind == "skill" else self.plugin_folders
        return [self.folder_in(root, component) for root in roots]

    def skill_folder(self, host: Host, skill: Skill) -> str:
        return self.folder_in(self.root(host), skill)

    def entry_file(self, host: Host) -> str:
        return f"{self.skill_folder(host, self.entry)}/SKILL.md" if self.entry else ""

    def bootstrap(self, disk: Disk, host: Host, otherwise: str = "") -> str:
        """Return the bootstrap from the installed entry skill, so that the user's edits reach the model.

        `otherwise` stands in for the body of a skill that is not there.
        """
        if not (path := self.entry_file(host)):
            return ""
        disk.confine(self.scope, path)
        data = disk.read(path)
        # Blocks travel with dotfiles to machines where the home is elsewhere.
        shown = f"~{path.removeprefix(disk.places.home)}" if inside(path, disk.places.home) else path
        body = skill_body(decode(data, path)) if data else otherwise
        return bootstrap_text(shown, body) if data or otherwise else ""

    def places_of(self, host: Host) -> list[str]:
        """Return the folders and files in which this host can have something of the pack's."""
        patterns = (each for wiring in host.profile.wiring for each in wiring.patterns(self.scope))
        wired = [host.path(each.replace("{scope}", self.scope), self.name) for each in patterns]
        roots = [*filter(None, [self.root(host)]), *host.usable_roots(self.name)[:1]]
        paths = (*roots, *wired, *(host.path(file.path) for file in host.layout.instructions))
        return [path.partition("/{")[0] for path in paths]

    @property
    def has_rules(self) -> bool:
        """Tell whether the pack has standing text. An empty `full` template does without any."""
        is_silent = self.pack.loader > SKILLS_ONLY and self.pack.templates.get("full") == ""
        return bool(self.skills) and not is_silent

    def has_gate(self, host: Host) -> bool:
        return self.has_rules and host.has_gate

    def has_news(self, host: Host) -> bool:
        """Tell whether the pack has the hooks for that. Those of the first release's pins are committed."""
        return self.has_rules and self.pack.loader > 1 and host.takes_news

    def needs_index(self, readers: Sequence[Host]) -> bool:
        return self.pack.loader == 1 or not all(each.profile.lists_descriptions for each in readers)

    def is_lean(self, readers: Sequence[Host]) -> bool:
        """Tell whether a block can be lean. A project's never is, since a teammate may have no gate."""
        return self.scope == "user" and all(each in self.hosts and self.is_native(each) for each in readers)

    def has_bootstrap(self, host: Host) -> bool:
        """Tell whether the host is sent the bootstrap. In a project only a gate sends it."""
        if host.profile.bootstrap == "none" or self.entry is None:
            return False
        return self.scope == "user" or self.has_gate(host)

    def events(self, host: Host) -> list[str]:
        """Return the events that we listen to on this host."""
        return (
            [*self._events(host, with_start=True), "news"] if self.has_news(host) else self.own_events(host)
        )

    def own_events(self, host: Host) -> list[str]:
        """Return those without which the pack would lose something that its files give."""
        return self._events(host, self.has_gate(host))

    def _events(self, host: Host, with_start: bool) -> list[str]:
        wanted = {hook.event for hook in self.pack.hooks} | ({"start"} if with_start else set())
        translated = () if self.is_native(host) else self.pack.plugin_code.hooks
        theirs = {each.event for each in translated if each.words}
        if "SessionStart" in theirs and "start" in host.events and not host.events["start"].injects:
            wanted.add("prompt")  # The first prompt brings what the start hooks said.
        return [event for event in host.all_events if event in wanted or NAMES.get(event, event) in theirs]


def work_out(disk: Disk, catalog: Catalog, scope: str, member: Member, last: Receipt) -> Install:
    choice = member.choice
    pack = member.pack
    if overlay := overlays.read(disk, scope, pack.name):
        pack = overlays.applied(pack, overlay, overlays.folder(disk.places, scope, pack.name))
    pack = without_any_code(pack) if choice.no_hooks else pack
    if choice.renamed:
        from methodpack.packs.renaming import with_new_names  # With YAML, which most runs need not load.

        pack = with_new_names(pack, choice.renamed)
    stored = modes.stored(disk, scope, pack.name, pack.settings).in_effect()
    record = last.packs.get(pack.name)
    known = record.homes if record else {}
    with naming(choices_file(disk.places, scope)):
        profiles = [find_profile(catalog, word, stored.mode) for word in choice.host_words]
    if pack.loader == 1:
        profiles = list(map(catalog.as_first_released, profiles))
    hosts = []
    for profile in {each.host: each for each in profiles}.values():
        homes = {*known.get(profile.host, ()), *filter(None, [member.new_homes.get(profile.host)])}
        chosen = sorted(homes) if homes and scope == "user" else [home_of(profile, disk.places)]
        profile = profile if scope == "user" else configured(disk, profile)
        hosts += [Host(profile, disk.places, scope, home) for home in chosen]
    offered = (each.key for each in pack.all_components if not each.internal)
    chosen_names = set(choice.skills or offered) - set(choice.disabled)
    skills = [skill for skill in pack.skills if skill.name in chosen_names]
    others = [each for each in pack.components if each.key in chosen_names]
    readers = hosts if skills else [each for each in hosts if pack.plugin and each.profile.loads_plugins]
    roots = choose_roots(readers, pack.name, disk.real, bool(pack.plugin))
    renderer = Renderer(record.rendered if record else {})
    return Install(scope, member, pack, stored, hosts, skills, roots, renderer, components=others)
