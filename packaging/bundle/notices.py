"""The versions and licences of the Debian packages whose code picket ships."""
import re
import shutil
import subprocess
from pathlib import Path

# Linked from archives or headers, so no file of theirs is in the package.
LINKED = ["libabsl-dev", "libcli11-dev", "libprotobuf-dev", "libre2-dev", "libvectorscan-dev", "libyaml-cpp-dev"]


def query(sysroot: Path, *arguments: str) -> list[str]:
    return subprocess.check_output(["dpkg-query", f"--admindir={sysroot}/var/lib/dpkg", *arguments],
                                   text=True).splitlines()


def write(folder: Path, sysroot: Path, triplet: str, libraries: list[Path]) -> None:
    """Writes versions.tsv, each source package's copyright file, and the licences that those refer to."""
    owners = query(sysroot, "--search", *(f"*/lib/{triplet}/{library.name}" for library in libraries))
    packages = [line.partition(": ")[0] for line in owners] + LINKED
    rows = query(sysroot, "--show", "--showformat=${Package} ${source:Package} ${source:Version}\n", *packages)
    (folder / "common-licenses").mkdir(parents=True)
    versions = {}
    for package, source, version in map(str.split, rows):
        versions[source] = version
        notice = Path(shutil.copyfile(sysroot / "usr/share/doc" / package / "copyright", folder / source))
        for name in re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text(errors="replace")):
            if (text := Path("/usr/share/common-licenses", name)).exists():
                shutil.copyfile(text, folder / "common-licenses" / name)
    (folder / "versions.tsv").write_text("".join(f"{source}\t{versions[source]}\n" for source in sorted(versions)))
