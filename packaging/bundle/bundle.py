"""Adds to an installed picket every library that it needs but glibc, with their licences."""
import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

import elf
import notices

GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|pthread|resolv)\.so\.\d")


def find_libraries(program: Path, folders: list[Path]) -> dict[str, Path]:
    """By soname, the file of each library that `program` needs, directly or not."""
    found: dict[str, Path] = {}
    pending = [program]
    for file in pending:
        for name in elf.needed_libraries(file):
            if name in found or GLIBC.fullmatch(name):
                continue
            paths = [folder / name for folder in folders if (folder / name).exists()]
            if not paths:
                sys.exit(f"{file}: needs {name}, which is not in {folders[0]}; make the packages on Debian 12")
            found[name] = paths[0].resolve()
            pending.append(found[name])
    return found


def is_at_most(version: str, glibc: str) -> bool:
    numbers = re.fullmatch(r"GLIBC_2\.(\d+)[.\d]*", version)
    return numbers is not None and int(numbers[1]) <= int(glibc.split(".")[1])


def fit_to_glibc(file: Path, glibc: str, supplied: set[str]) -> None:
    """Drops the need for each newer version, if all that `file` takes from it is in `supplied`."""
    for library, records in elf.needed_versions(file).items():
        if not GLIBC.fullmatch(library):
            continue
        old = [version for version in records if is_at_most(version, glibc)]
        for version in sorted(records.keys() - old):
            symbols = elf.symbols_of_version(file, version)
            if not (old and symbols and symbols <= supplied):
                sys.exit(f"{file.name}: needs {' '.join(sorted(symbols - supplied))}@{version}, which glibc {glibc} "
                         "lacks; make the packages on Debian 12, or add the function to glibc_compat.cc")
            elf.replace_needed_version(file, records[version], records[old[0]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="the folder that holds bin/picket")
    parser.add_argument("--sysroot", type=Path, required=True, help="the root of the system that it was built against")
    parser.add_argument("--triplet", required=True, help="such as x86_64-linux-gnu")
    parser.add_argument("--glibc", required=True, help="the oldest glibc to run on")
    args = parser.parse_args()

    program, bundled = args.prefix / "bin/picket", args.prefix / "lib/picket"
    libraries = find_libraries(program, [args.sysroot / lib / args.triplet for lib in ("usr/lib", "lib")])
    for name, file in libraries.items():
        shutil.copyfile(file, bundled / name)
    supplied = elf.exported_functions(program)
    for file in program, *bundled.iterdir():
        fit_to_glibc(file, args.glibc, supplied)
    folder = args.prefix / "share/picket/notices"
    shutil.rmtree(folder, ignore_errors=True)
    notices.write(folder, args.sysroot, args.triplet, list(libraries.values()))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot bundle the libraries, which must be Debian's: {error}")
