"""What becomes of each kind of a pack's parts on each of its hosts."""

from collections.abc import Iterator

from methodpack.hosts.host import Host
from methodpack.operations.code_reach import code_reach
from methodpack.wanted import Install, commands, subagents
from methodpack.wanted.model import Fate


def reach(install: Install, host: Host) -> Iterator[Fate]:
    """Yield a verdict for each kind of part that the pack has."""
    fates = [_skills(install, host)] if install.skills else []
    kinds = filter(install.of_kind, ("command", "subagent", "rule"))
    fates += [*(_components(install, host, kind) for kind in kinds), *code_reach(install, host)]
    if fates and install.is_native(host) and install.scope != "user" and not fates[0].why:
        why = "it loads any part of a project's plugin only when started in the project's root, once trusted"
        fates[0] = fates[0]._replace(why=why)
    yield from (_less_inserts(install, host, each) for each in fates)


def _skills(install: Install, host: Host) -> Fate:
    if any(map(install.is_hidden, install.skills)) and not host.profile.strict:
        return Fate("skills", "partly", "it has no switch that keeps a skill from the model")
    return Fate("skills", "partly" if host.layout.caveat else "works", host.layout.caveat)


def _less_inserts(install: Install, host: Host, fate: Fate) -> Fate:
    """Return the verdict on skills or commands, with a word on shell inserts that will not run."""
    chosen = {each.key for each in (*install.skills, *install.components) if f"{each.kind}s" == fate.kind}
    shipped = (each for each in install.member.pack.all_components if each.code and each.key in chosen)
    inserting = {each.key for each in shipped if commands.without_inserts(each.text) != each.text}
    if not inserting or fate.state not in ("works", "converted"):
        return fate
    if not host.profile.loads_plugins:
        why = "shell inserts become requests to the model"
    elif install.member.choice.no_hooks or inserting & install.withheld:
        why = "shell inserts do not run until you allow them"
    else:
        return fate
    return Fate(fate.kind, "partly", "; ".join(filter(None, [fate.why, why])))


def _components(install: Install, host: Host, kind: str) -> Fate:
    kinds, wiring = f"{kind}s", host.wiring_for(kind)
    if kind == "subagent" and install.stored.strict:
        return Fate(kinds, "left out", "no host can hide a subagent, so strict mode switches them off")
    if kind == "rule" and wiring and install.stored.mode != "auto":
        return Fate(kinds, "left out", "rules apply in auto mode only")
    if kind != "rule" and install.is_native(host):
        return Fate(kinds, "works")
    if kind == "command" and commands.become_skills(install, host):
        return Fate(kinds, "converted", "it has no commands, so each is a skill that only you can call")
    if not wiring:
        elsewhere = any(each.each == kind for each in host.profile.wiring)
        return Fate(kinds, "not possible", f"it takes no {kinds}" + f" at {host.scope} scope" * elsewhere)
    limited = [
        each for each in install.of_kind(kind) if kind == "subagent" and subagents.allowed(each) is not None
    ]
    without_shell = next((each for each in wiring if "no-shell" in each.when), None)
    if without_shell and not all(map(subagents.has_shell, limited)):
        return Fate(kinds, "partly", without_shell.caveat)
    caveats = [each.caveat for each in wiring if "no-shell" not in each.when]
    caveats += [host.profile.tools.caveat] if limited else []
    return Fate(kinds, "works" if install.is_native(host) else "converted", "; ".join(filter(None, caveats)))
