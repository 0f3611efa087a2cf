"""The tarball, in a root folder that has no library but glibc."""
import json
import re
import shutil

import pytest

from conftest import ROOT
from operating import roots
from operating.commands import output
from siem.receivers import Receiver, make_certificates

PICKET = "/usr/local/bin/picket"
DEMO = "/usr/local/share/picket/demo"
CA_FILES = {"Debian": "etc/ssl/certs/ca-certificates.crt", "RHEL 9": "etc/pki/tls/certs/ca-bundle.crt",
            "Fedora": "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "SUSE": "etc/ssl/ca-bundle.pem"}


@pytest.fixture(scope="module", params=[roots.this_system, pytest.param(roots.old_system, marks=pytest.mark.release)])
def system(request):
    return request.param()


@pytest.fixture(scope="module")
def unpacked(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    output("tar", "-xf", packages.tarball, "--strip-components=1", "-C", folder)
    return folder


@pytest.fixture
def root(system, unpacked, tmp_path):
    root = tmp_path / "root"
    roots.make(root, system[0])
    output("cp", "-alT", unpacked, root / "usr/local")
    yield root
    shutil.rmtree(root)


def test_no_file_asks_for_a_glibc_after_2_34(unpacked):
    versions = set(re.findall(r"(?m) GLIBC_(\S+)$", output("objdump", "-p", unpacked / "bin/picket",
                                                           *unpacked.glob("lib/picket/*"))))
    assert max(int(version.split(".")[1]) for version in versions) == 34


def test_each_bundled_library_has_its_licence_and_its_version_in_the_manual(unpacked):
    notices = unpacked / "share/picket/notices"
    shipped = dict(line.split("\t") for line in (notices / "versions.tsv").read_text().splitlines())
    documented = dict(re.findall(r"`([a-z][\w.+-]+)` (\d[\d.]*\b)", (ROOT / "docs/packages.md").read_text()))
    assert shipped.keys() == documented.keys() > {"curl", "openssl", "sqlite3", "vectorscan"}
    for source, version in shipped.items():
        assert re.match(rf"(\d+:)?{re.escape(documented[source])}\b", version), source
        assert "copyright" in (notices / source).read_text().lower()
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in (notices / "common-licenses/LGPL-2.1").read_text()


def test_the_quickstart_runs_live(system, root):
    assert output(*roots.inside(root), PICKET, "--version").startswith("picket ")
    roots.add_python(root, system[1])
    for program, name in ("dash", "sh"), ("cat", "cat"), ("date", "date"), ("env", "env"):
        roots.add_program(root, f"/usr/bin/{program}", name)
    printed = output(*roots.inside(root), "env", "OPENAI_API_KEY=sk-proj-made-up-for-the-demo", PICKET, "run",
                     "--format", "text", "--state-dir", "state", "--agent", "demo", "--", "python3", f"{DEMO}/agent.py")
    assert re.findall(r"UTC  (\w+)  by picket", printed) == ["secret_inheritance", "pickle_transport", "environ_read"]


def test_an_exception_of_a_library_is_caught(root):
    (root / "tmp/broken.yml").write_text("title: [unclosed\n")
    assert "broken.yml:2" in output(*roots.inside(root), PICKET, "lint", "broken.yml", status=1)


def deliver(root, certificates, status):
    """Replays the demo to an HTTPS server, and gives the records that it took and picket's messages."""
    with Receiver(certificates=certificates, mutual=False) as server:
        (root / "tmp/picket.yml").write_text(json.dumps({"outputs": [server.url]}))
        printed = output(*roots.inside(root), PICKET, "replay", "--config", "picket.yml", "--state-dir", "state",
                         "--drain-timeout", "60s" if status == 0 else "1s", f"{DEMO}/recording.jsonl", status=status)
    return [record for record in server.taken if record["type"] == "alert"], printed


def install_ca(certificate, target):
    target.parent.mkdir(parents=True)
    shutil.copy(certificate, target)


@pytest.mark.parametrize("distribution", CA_FILES)
def test_tls_trusts_the_distributions_cas(root, tmp_path, distribution):
    make_certificates(tmp_path)
    install_ca(tmp_path / "ca.pem", root / CA_FILES[distribution])
    assert len(deliver(root, tmp_path, status=0)[0]) == 3


@pytest.mark.parametrize("other_ca, advice", [(True, "give its CA"), (False, "install the system's ca-certificates")])
def test_tls_trusts_no_other(root, tmp_path, other_ca, advice):
    make_certificates(tmp_path)
    if other_ca:
        install_ca(tmp_path / "stranger.pem", root / CA_FILES["RHEL 9"])
    alerts, printed = deliver(root, tmp_path, status=1)
    assert alerts == [] and advice in printed
