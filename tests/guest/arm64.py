"""The small system's programs for arm64: Debian's, the cross-built tarball, and the tests' own."""
import shutil
import subprocess

import pytest

from conftest import ROOT

BUILT = ROOT / "build/arm64"
PACKAGES = "busybox-static dash coreutils procps util-linux python3.11-minimal libpython3.11-stdlib".split()


def add_programs(root, names):
    tarballs = [*BUILT.glob("picket-*.tar.gz")]
    if not tarballs:
        pytest.skip("there is no arm64 tarball; run packaging/arm64/build")
    system = BUILT / "guest"
    subprocess.run([ROOT / "packaging/arm64/unpack", system, *PACKAGES], check=True)
    for folder in "lib/aarch64-linux-gnu", "usr/lib/aarch64-linux-gnu", "usr/lib/python3.11":
        shutil.copytree(system / folder, root / "usr/lib" / (system / folder).name, dirs_exist_ok=True,
                        symlinks=True, ignore=shutil.ignore_patterns("gconv", "perl*"))
    shutil.copy(system / "lib/ld-linux-aarch64.so.1", root / "usr/lib")
    for program in *system.glob("bin/*"), *system.glob("usr/bin/*"):
        if program.name in names:
            shutil.copy(program, root / "usr/bin")
    # The guest would otherwise compile each module that it imports.
    subprocess.run(["/usr/bin/python3", "-m", "compileall", "-qs", root, "-p/", root / "usr/lib/python3.11"],
                   check=True)
    subprocess.run(["tar", "-xf", tarballs[0], "--strip-components=1", "-C", root / "usr"], check=True)

    def compile_to(name, compiler, source, *flags):
        subprocess.run([compiler, "-O1", "-static", "-fuse-ld=lld-19", *flags, ROOT / "tests" / source,
                        "-o", root / "usr/bin" / name], check=True)
    native = "--target=aarch64-linux-gnu", f"--sysroot={BUILT}/sysroot"
    compile_to("odd-open", "clang-19", "guest/files/odd_open.c", *native)
    compile_to("race_guard", "clang++-19", "live/race_guard.cc", *native)
    for name in "calls32", "env32":
        compile_to(name, "clang-19", f"live/{name}.c", "--target=armv7-linux-gnueabi", "-marm", "-nostdlib")
