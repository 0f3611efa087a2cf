"""What gets installed. The .deb is only unpacked here: installing it would watch this machine."""
import os
import re

import pytest

from conftest import BUILD, PICKET, ROOT, SANITIZED, json_lines
from operating.commands import output


@pytest.fixture(params=["deb", "tarball", "cmake --install"])
def prefix(request, packages, tmp_path):
    if request.param == "deb":
        output("dpkg", "-x", packages.deb, tmp_path)
    elif request.param == "tarball":
        (tmp_path / "usr").mkdir()
        output("tar", "-xf", packages.tarball, "--strip-components=1", "-C", tmp_path / "usr")
    else:
        output("cmake", "--install", BUILD, "--prefix", tmp_path / "usr")
    return tmp_path / "usr"


def test_lintian_finds_no_error_and_no_warning(packages):
    output("lintian", "--fail-on", "error,warning", packages.deb)


def test_an_installed_picket_catches_a_leak(prefix, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("loading BPF programs needs root")
    output(prefix / "bin/picket", "run", "--agent", "shell", "--state-dir", "state", "--output", "feed", "--",
           "env", "OPENAI_API_KEY=made-up-key", "sh", "-c", "/bin/true; exit", cwd=tmp_path)
    records = json_lines((tmp_path / "feed").read_text())
    assert [record["rule"]["name"] for record in records if record["type"] == "alert"] == ["secret_inheritance"]


def test_only_libraries_with_lasting_sonames_are_linked(prefix):
    needed = set(re.findall(r"NEEDED +(\S+?)\.so", output("objdump", "-p", prefix / "bin/picket")))
    if SANITIZED:
        needed.discard("libresolv")  # The sanitizer's runtime links it.
    assert needed <= {"ld-linux-x86-64", "libc", "libm", "libgcc_s", "libstdc++", "libbpf", "libcap", "libcrypto",
                      "libcurl", "libmicrohttpd", "libsimdjson", "libsqlite3", "libsystemd"}
    assert re.search(r"libsimdjson\S+ => (\S+)", output("ldd", prefix / "bin/picket"))[1].startswith(str(prefix))


@pytest.mark.parametrize("prefix", ["deb", "tarball"], indirect=True)
def test_a_package_takes_only_glibc_from_the_system(prefix):
    loaded = dict(re.findall(r"(\S+)\.so\S* => (\S+)", output("ldd", prefix / "bin/picket")))
    assert {name for name, path in loaded.items() if not path.startswith(str(prefix))} == {"libc", "libm", "libresolv"}


def test_the_shipped_configuration_is_valid_with_its_examples_turned_on(picket, tmp_path):
    shipped = (ROOT / "packaging/picket.yaml").read_text().replace("/etc/picket", str(tmp_path))
    (tmp_path / "rules.d").mkdir()
    for text in (shipped, re.sub(r"(?m)^#(?! \S)", "", shipped)):
        (tmp_path / "picket.yaml").write_text(text)
        picket("lint", "--config", "picket.yaml")


def commands():
    return re.findall(r"(?m)^  ([a-z]+) ", output(PICKET, "--help"))


def options_of(command):
    return set(re.findall(r"(?m)^  (?:-h,)?(--[a-z-]+)", output(PICKET, command, "--help")))


def test_the_man_page_has_the_commands_and_options_of_help():
    page = output("man", "-l", ROOT / "packaging/picket.8")
    assert set(re.findall(r"(?m)^ +picket ([a-z]+)", page.split("DESCRIPTION")[0])) == set(commands())
    assert set(re.findall(r"--[a-z][a-z-]+", page)) == {"--version"}.union(*map(options_of, commands()))


def values_in_help():
    """The words that may follow each of these on a command line."""
    helps = {command: output(PICKET, command, "--help") for command in commands()}
    values = {(command, "--format"): formats.split(",") for command, text in helps.items()
              for formats in re.findall(r"--format FORMAT:\{(.*?)\}", text)}
    for flag in "--hooks", "--mapping":
        values["run", flag] = re.search(rf"(?s){flag} .*?(\w+), (\w+) or (\w+)", helps["run"]).groups()
    values["spool", ] = re.findall("[a-z]+", re.search(r"list \|.*", helps["spool"])[0])
    return {words: set(choices) for words, choices in values.items()}


def test_the_man_page_and_completion_have_the_values_of_help():
    page, values = output("man", "-l", ROOT / "packaging/picket.8"), values_in_help()
    assert len(values) > 15
    for words, choices in values.items():
        entry = re.search(rf"(?ms)^( +){words[-1]}\b.*?(?=^\1\S)", page.split("COMMANDS")[1])[0]
        assert choices <= set(re.findall(r"\w+", entry)), words
        assert completions(*words, "") == choices


def completions(*words):
    script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE=$*; COMP_LINE=${COMP_LINE/ = /=}\n'
              'COMP_POINT=${#COMP_LINE}; _picket "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
    return set(output("bash", "-c", script, ROOT / "packaging/completion.bash", PICKET, *words).split())


def test_completion_offers_commands_options_and_values():
    assert completions("") == {"--help", "--version", *commands()} > {"run", "doctor", "status"}
    for command in commands():
        assert completions(command, "--") == options_of(command) > {"--help"}
    assert completions("run", "--format", "") == {"json", "ecs", "ocsf", "text"}
    assert completions("run", "--hooks", "f") == {"fexit"}
    assert completions("run", "--protect", "=", "d") == {"dry-run"}
    assert completions("run", "--rules", "") == completions("run", "--", "ls", "--") == set()


def test_the_manual_has_every_configuration_key():
    readers = ("config/config.cc", "signature/tuning.cc", "config/metrics_address.cc")
    source = "".join((ROOT / "userspace" / name).read_text() for name in readers)
    keys = set(re.findall(r'(?:Get|List|Texts?|Flag|Number|Size|Duration|MapUnder)\((?:config, )?"(\w+)"', source))
    pages = (ROOT / "docs/configuration.md").read_text() + (ROOT / "docs/tuning.md").read_text()
    manual = " ".join(re.findall(r"`([^`\n]+)`", pages))
    assert len(keys) > 30 and keys <= set(re.findall(r"\w+", manual))
