"""Take the manual's picture of the page: `python -m docs.page_picture`, after `make test-page`."""

import tempfile
from pathlib import Path

from tests.page import workday
from tests.page.in_chromium import chromium
from tests.page.visiting import team_web

PICTURE = Path(__file__).with_name("page.png")


def main(root: Path) -> None:
    day = workday.play(workday.furnished(root))
    with team_web(day.shop) as link, chromium() as browser:
        page = browser.new_page(viewport={"width": 1120, "height": 640})
        page.goto(link)
        page.get_by_role("button", name=f"Brake {day.sam.name}").click()
        page.goto(page.url.partition("#")[0])
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE, full_page=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        main(Path(folder).resolve())
