import pytest

from tests.page import workday
from tests.page.visiting import Reader, local_site


@pytest.fixture
def shop(tmp_path):
    return workday.furnished(tmp_path)


@pytest.fixture
def reader(shop):
    return Reader(*local_site(shop))
