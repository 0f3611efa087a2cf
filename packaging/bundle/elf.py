"""What an ELF file of any architecture needs from other files, as readelf tells it."""
import re
import subprocess
from pathlib import Path


def readelf(option: str, file: Path) -> str:
    return subprocess.check_output(["readelf", "--wide", option, file], text=True,
                                   env={"PATH": "/usr/bin:/bin", "LC_ALL": "C"})


def needed_libraries(file: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.*)\]", readelf("--dynamic", file))


def exported_functions(file: Path) -> set[str]:
    return set(re.findall(r"(?m) FUNC +GLOBAL +DEFAULT +\d+ (\w+)$", readelf("--dyn-syms", file)))


def symbols_of_version(file: Path, version: str) -> set[str]:
    return set(re.findall(rf"(\w+)@{re.escape(version)} ", readelf("--dyn-syms", file)))


def needed_versions(file: Path) -> dict[str, dict[str, int]]:
    """By library, then by the version's name: where in `file` its Elf64_Vernaux record lies."""
    section = readelf("--version-info", file).partition("Version needs section")[2]
    start = re.search(r"Offset: (\w+)", section)
    if not start:
        return {}
    return {part.split()[0]: {name: int(start[1], 16) + int(offset, 16)
                              for offset, name in re.findall(r"(\w+): +Name: (\S+)", part)}
            for part in section.split(" File: ")[1:]}


def replace_needed_version(file: Path, record: int, model: int) -> None:
    """Makes the Elf64_Vernaux at `record` ask for the same version as the one at `model`."""
    hash_field, name_field = 0, 8
    with file.open("r+b") as stream:
        for field in hash_field, name_field:
            stream.seek(model + field)
            value = stream.read(4)
            stream.seek(record + field)
            stream.write(value)
