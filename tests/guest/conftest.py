import shutil
from contextlib import contextmanager

import pytest

from guest import disk, kernels
from guest.machine import Guest

pytest.register_assert_rewrite("live.scenes")


@pytest.fixture(scope="session")
def boot(tmp_path_factory):
    """Boots the small system on a kernel, for the length of a `with` block."""
    folder = tmp_path_factory.mktemp("disk")
    # All the kernels of one run share a disk, and so an architecture.
    disk.make_small_system(folder / "root", kernels.is_arm64(kernels.CHOSEN[0]))
    for series in kernels.CHOSEN:
        shutil.copy(kernels.fetch(series) / "overlay.ko", folder / f"root/lib/overlay-{series}.ko")
    disk.make_image(folder / "root", folder / "image", "400M")
    shutil.rmtree(folder / "root")

    @contextmanager
    def booted(series, parameters="", flags=()):
        console = tmp_path_factory.mktemp("guest") / "console"
        with Guest(kernels.fetch(series), folder / "image", console, parameters=parameters, flags=flags) as guest:
            assert series == "newest" or guest.output("uname -r").startswith(series.removesuffix("-arm64") + ".")
            if series in kernels.CHOSEN:
                guest.run(f"insmod /lib/overlay-{series}.ko")
            yield guest
    yield booted
    (folder / "image").unlink()


@pytest.fixture(scope="session", params=kernels.CHOSEN)
def guest(request, boot):
    """A test that takes this runs on each kernel. One boot serves them all."""
    with boot(request.param) as guest:
        yield guest


@pytest.fixture(scope="session")
def any_guest(guest):
    """A test that takes this doesn't depend on the kernel, and runs only on the last."""
    return guest


def applies(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if parameters.get("guest") == kernels.BASIC and "fexit" in parameters.values():
        return False
    return "any_guest" not in item.fixturenames or parameters["guest"] == kernels.CHOSEN[-1]


def pytest_collection_modifyitems(items):
    items[:] = filter(applies, items)
