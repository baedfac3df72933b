"""Where the profiles, templates and packs that ship with methodpack are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel has the data folders inside the package; a checkout has them beside it.
_DATA = PACKAGE if (PACKAGE / "profiles").is_dir() else PACKAGE.parent

PROFILES = _DATA / "profiles"
TEMPLATES = _DATA / "templates"
PACKS = _DATA / "skills"
