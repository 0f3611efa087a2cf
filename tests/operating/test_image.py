"""packaging/image, read by skopeo. guest/test_runtimes.py and guest/test_kubernetes.py load it into real runtimes."""
import json
import os
import shutil
import ssl
import subprocess
import tarfile

import pytest

from conftest import CLEAN_ENV, ROOT
from guest.disk import require
from operating import roots


def build(*args, status=0, umask=0o022):
    result = subprocess.run([ROOT / "packaging/image", *args], capture_output=True, text=True, env=CLEAN_ENV,
                            umask=umask)
    assert result.returncode == status, result.stderr
    return result


def skopeo(*args):
    return subprocess.check_output([require("skopeo"), *args], env=CLEAN_ENV, text=True)


def unpack(archive, folder):
    skopeo("copy", f"oci-archive:{archive}", f"dir:{folder}/blobs")
    [layer] = json.loads((folder / "blobs/manifest.json").read_text())["layers"]
    shutil.unpack_archive(folder / "blobs" / layer["digest"].removeprefix("sha256:"), folder / "root", "gztar")
    return folder / "root"


def tarball_with_top_folder(folder, name):
    with tarfile.open(folder / "picket.tar.gz", "w:gz") as archive:
        archive.add(__file__, f"{name}/bin/picket")
    return folder / "picket.tar.gz"


@pytest.fixture(scope="module")
def image(tmp_path_factory, packages):
    archive = tmp_path_factory.mktemp("image") / "picket.tar"
    build("--tarball", packages.tarball, "--output", archive)
    return archive


@pytest.fixture(scope="module")
def root(image):
    return unpack(image, image.parent)


def test_it_is_small_and_picket_is_its_only_program(image, root):
    assert image.stat().st_size < 25 << 20
    assert {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file() and path.stat().st_mode & 0o111
            } == {"usr/bin/picket", "lib64/ld-linux-x86-64.so.2"}


def test_picket_runs_in_it_and_the_labels_give_its_version(image, root):
    if os.geteuid() != 0:
        pytest.skip("changing the root folder needs root")
    config = json.loads(skopeo("inspect", "--config", f"oci-archive:{image}"))["config"]
    said = subprocess.check_output([*roots.chroot(root), *config["Entrypoint"], "--version"], env=CLEAN_ENV, text=True)
    assert said.split()[:2] == ["picket", config["Labels"]["org.opencontainers.image.version"]]


def test_it_has_the_public_cas(root):
    assert len(ssl.create_default_context(cafile=root / "etc/ssl/certs/ca-certificates.crt").get_ca_certs()) > 100


def test_another_build_gives_the_same_bytes(image, packages, tmp_path):
    build("--tarball", shutil.copy(packages.tarball, tmp_path), "--output", tmp_path / "again", umask=0o077)
    assert (tmp_path / "again").read_bytes() == image.read_bytes()


def test_an_arm64_tarball_gets_the_glibc_of_the_sysroot_beside_it(tmp_path):
    tarball = tarball_with_top_folder(tmp_path, "picket-9.9-linux-aarch64")
    assert "has no glibc for aarch64" in build("--tarball", tarball, "--sysroot", tmp_path, status=1).stderr
    libraries = ["ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6", "libresolv.so.2"]
    for name in "usr/share/doc/libc6/copyright", *(f"lib/aarch64-linux-gnu/{library}" for library in libraries):
        (tmp_path / "sysroot" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sysroot" / name).write_text(name)
    build("--tarball", tarball, "--name", "registry.example/picket:edge")
    archive = tmp_path / "picket-9.9-arm64.oci.tar"
    described = json.loads(skopeo("inspect", f"oci-archive:{archive}:registry.example/picket:edge"))
    assert described["Architecture"] == "arm64"
    assert (unpack(archive, tmp_path) / "lib" / libraries[0]).read_text() == f"lib/aarch64-linux-gnu/{libraries[0]}"


def test_another_file_is_refused_in_one_line(tmp_path):
    other = tarball_with_top_folder(tmp_path, "other-1.0")
    assert build("--tarball", other, status=1).stderr.startswith(f"{other}: is not picket's tarball")
    assert build("--tarball", tmp_path / "absent", status=1).stderr.startswith("cannot build the image: ")
