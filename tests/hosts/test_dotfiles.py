"""What real hosts make of settings that were written in a home with another path."""

import shutil

from tests.hosts.nine import talk, times_listed
from tests.machine import BOOTSTRAP, Machine, edit, read
from tests.test_dotfiles import KIMI_PLUGINS, moved


def test_dsh_loads_its_rows_in_any_home_and_kimi_needs_a_full_path(tmp_path) -> None:
    old = Machine(tmp_path)
    old.run("install", old.pack(), "--host=dsh", "--host=kimi-code")
    rows, new = read(old.home / ".dsh/cordis.patch.yml"), moved(old)
    shutil.rmtree(old.home)
    new.run("sync")

    assert read(new.home / ".dsh/cordis.patch.yml") == rows
    for host in ("dsh", "kimi-code"):
        text = talk(new, host, until_asked=True).text
        assert (text.count(BOOTSTRAP), times_listed(host, text, "glue")) == (1, 1)
    edit(new.home / KIMI_PLUGINS, str(new.home), "~")
    assert BOOTSTRAP not in talk(new, "kimi-code", until_asked=True).text
