"""A profile in words."""

from methodpack.hosts.host import host_at
from methodpack.hosts.profile import Profile
from methodpack.runtime.places import Places

BOOTSTRAP = {
    "gate": "from the gate, so the environment and `attach` work with no file rewritten",
    "block": "from the block in its user-level instruction file; only a command changes it",
    "wiring": "from a file or manifest that only this host reads; only a command changes it",
    "none": "not sent; the full block, where there is one, points at the entry skill",
}


def evidence(profile: Profile) -> str:
    return f"run on {profile.tested}" if profile.tested else "from documentation"


def describe(profile: Profile, places: Places) -> dict[str, list[str]]:
    facts = {
        "profile": [
            f"{profile.name}: {profile.title}, {evidence(profile)}",
            *filter(None, [profile.summary]),
        ],
        "bootstrap": [BOOTSTRAP[profile.bootstrap]],
        "strict": [profile.strict.how if profile.strict else "advisory: this host cannot hide a skill"],
        "hook_events": [f"{event} as {each.name}" for event, each in profile.hooks.events.items()],
    }
    for scope in ("user", "project"):
        host = host_at(profile, places._replace(project="/PROJECT"), scope)
        files = [host.path(file.path) for file in host.layout.instructions if scope in file.write]
        facts[f"writes_at_{scope}_scope"] = [
            *(f"skills in {root}" for root in host.usable_roots("PACK")[:1]),
            *([f"a block in one of {', '.join(files)}"] if files else []),
            *dict.fromkeys(
                host.path(pattern, "PACK") + (f" (with {', '.join(wiring.when)})" if wiring.when else "")
                for wiring in profile.wiring
                for pattern in wiring.patterns(scope)[-1:]
            ),
        ]
        facts[f"also_reads_at_{scope}_scope"] = host.all_roots("PACK")[1:]
    return facts
