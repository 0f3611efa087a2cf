"""The life of the RPM, in a root folder with its own database. No systemd runs there, so nothing starts."""
import pytest

from conftest import BUILD
from operating import roots
from operating.commands import output

ENABLED = "etc/systemd/system/multi-user.target.wants/picket.service"
# It only records what the folder already holds.
GLIBC_SPEC = """Name: glibc
Version: {version}
Release: 1
Summary: The test's system
License: none
Provides: /bin/sh
%description
%files
"""


def rpm(root, *arguments, status=0):
    return output("rpm", "--root", root, "--dbpath", "/var/lib/rpm", "--noplugins", *arguments, status=status)


def record_glibc(root, version):
    (root.parent / "glibc.spec").write_text(GLIBC_SPEC.format(version=version))
    output("rpmbuild", "-bb", "--define", f"_topdir {root.parent}", root.parent / "glibc.spec")
    rpm(root, "--upgrade", *root.parent.glob(f"RPMS/*/glibc-{version}-*.rpm"))


def files_of_picket(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*picket*"))


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    roots.make(root, roots.this_system()[0])
    roots.add_program(root, "/usr/bin/dash", "sh")
    roots.add_program(root, "/usr/bin/systemctl")
    (root / "dev").mkdir()
    return root


def test_it_offers_no_library_and_claims_no_folder_of_the_system(packages):
    provides = output("rpm", "-qp", "--provides", packages.rpm)
    assert "bundled(openssl) = 3." in provides and ".so" not in provides
    assert [path for path in output("rpm", "-qpl", packages.rpm).split() if "picket" not in path] == []
    assert set(output("rpm", "-qp", "--qf", "[%{FILEUSERNAME}:%{FILEGROUPNAME} ]", packages.rpm).split()) == {
        "root:root"}
    assert "cn /etc/picket/picket.yaml\n" in output("rpm", "-qp", "--qf", "[%{FILEFLAGS:fflags} %{FILENAMES}\n]",
                                                    packages.rpm)


def test_it_is_refused_on_an_older_glibc(packages, root):
    record_glibc(root, "2.28")
    assert "glibc >= 2.34 is needed" in rpm(root, "--install", packages.rpm, status=1)


@pytest.mark.parametrize("disabled", [False, True])
def test_it_installs_upgrades_and_goes(packages, root, next_release, disabled):
    record_glibc(root, "2.34")
    rpm(root, "--install", packages.rpm)
    assert rpm(root, "--verify", "picket") == ""
    assert (root / ENABLED).is_symlink()
    output(*roots.chroot(root), "picket", "lint", "--config", "/etc/picket/picket.yaml")

    (root / "etc/picket/picket.yaml").write_text("metrics: true\n")
    (root / "var/lib/picket").mkdir()
    if disabled:
        output("chroot", root, "systemctl", "disable", "picket")
    rpm(root, "--upgrade", next_release)
    assert rpm(root, "--query", "--qf", "%{RELEASE}", "picket") == "2"
    assert (root / ENABLED).is_symlink() != disabled
    assert (root / "etc/picket/picket.yaml").read_text() == "metrics: true\n"
    output(*roots.chroot(root), "picket", "lint", "--config", "/etc/picket/picket.yaml")

    rpm(root, "--erase", "picket")
    assert files_of_picket(root) == ["etc/picket", "etc/picket/picket.yaml.rpmsave", "var/lib/picket"]


@pytest.fixture(scope="module")
def next_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("next")
    output("cpack", "-G", "RPM", "-D", "CPACK_RPM_PACKAGE_RELEASE=2", "-B", folder, cwd=BUILD)
    return next(folder.glob("picket-*.rpm"))
