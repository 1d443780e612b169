import pytest

from tests.sync.machines import Machine, bare


@pytest.fixture
def machine(tmp_path):
    """Makes machines: `machine("laptop", me="Maya Sample")`."""
    made = []

    def make(name, **options):
        made.append(Machine(tmp_path, name, **options))
        return made[-1]

    yield make
    for one in made:
        one.close()


@pytest.fixture
def url(tmp_path):
    return bare(tmp_path)


@pytest.fixture
def pair(machine, url):
    """One person's two machines, connected."""
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.connect(url)
    desktop.connect(url)
    return laptop, desktop
