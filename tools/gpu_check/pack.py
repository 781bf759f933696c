"""Carries this machine's build dependencies to one that has only compilers, Python and CUDA.

They travel as one archive, since copying a folder may lose links and modes. The other machine needs
the same kind of processor, and a C library that is no older.
"""

import os
import platform
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from make_workloads import PYRAMIDAL_SHAPE

from .check import ROOT, CheckError

ARCHIVE = ROOT / f"build-gpu-pack/dependencies-{platform.machine()}.tar.gz"
PYRAMIDAL_MECHANISMS = "pyramidal/mod"
PROGRAMS = ["meson", "ninja", "pkg-config"]
# By pkg-config name, the pattern of its headers in an include folder.
LIBRARIES = {"json-c": "json-c", "hwloc": "hwloc*", "check": "check*.h"}
# These come with the other machine's compilers, and must be its own.
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.|ld-")
MESON_LAUNCHER = """#!/usr/bin/env python3
import sys
from mesonbuild import mesonmain
sys.exit(mesonmain.main())
"""


def output_of(*words: object) -> str:
    done = subprocess.run([str(word) for word in words], input="", capture_output=True, text=True)
    if done.returncode != 0:
        raise CheckError(f"{shlex.join(done.args)} failed: {done.stderr.strip()}")
    return done.stdout + done.stderr


def flags_of(package: str, kind: str, prefix: str) -> list[str]:
    words = shlex.split(output_of("pkg-config", kind, package))
    return [word.removeprefix(prefix) for word in words if word.startswith(prefix)]


def missing() -> list[str]:
    names = [name for name in PROGRAMS if not shutil.which(name)]
    if "pkg-config" in names:
        return [*names, *LIBRARIES]
    return names + [name for name in LIBRARIES if subprocess.run(["pkg-config", "--exists", name]).returncode]


def copy_needed_libraries(binary: Path, folder: Path) -> None:
    for name, path in re.findall(r"(\S+) => (/\S+)", output_of("ldd", binary)):
        if not SYSTEM_LIBRARY.match(Path(name).name):
            shutil.copy(path, folder / "lib" / name)


def copy_program(name: str, folder: Path) -> None:
    program = Path(shutil.copy(shutil.which(name) or name, folder / "bin"))
    if not program.read_bytes().startswith(b"\x7fELF"):
        raise CheckError(f"{shutil.which(name)} is a script; put the system's own {name} first on PATH")
    copy_needed_libraries(program, folder)


def copy_meson(folder: Path) -> None:
    launcher = Path(shutil.which("meson") or "meson").read_text(errors="replace")
    interpreter = shlex.split(launcher.splitlines()[0].removeprefix("#!"))
    package = output_of(*interpreter, "-c", "import mesonbuild; print(mesonbuild.__path__[0])").strip()
    shutil.copytree(package, folder / "bin/mesonbuild", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "bin/meson").write_text(MESON_LAUNCHER)
    (folder / "bin/meson").chmod(0o755)


def copy_headers(package: str, folder: Path) -> None:
    listing = output_of("cc", "-E", "-v", "-xc", "-o", os.devnull, "-")
    searched = re.findall(r"^ (/\S+)$", listing, re.MULTILINE)
    # Debian keeps a package's headers in two of these. The first to be searched is copied last.
    for include in reversed([output_of("pkg-config", "--variable=includedir", package).strip(), *searched]):
        for path in Path(include).glob(LIBRARIES[package]):
            if path.is_dir():
                shutil.copytree(path, folder / "include" / path.name, dirs_exist_ok=True)
            else:
                shutil.copy(path, folder / "include")


def copy_library(package: str, name: str, folder: Path) -> None:
    candidates = []
    for file in [f"lib{name}.so", f"lib{name}.a"]:
        candidates += [Path(place) / file for place in flags_of(package, "--libs", "-L")]
        candidates.append(Path(output_of("cc", f"-print-file-name={file}").strip()))
    path = next((path for path in candidates if path.is_absolute() and path.exists()), None)
    if not path:
        raise CheckError(f"{package} links with lib{name}, which was not found")
    if path.suffix == ".a":
        shutil.copy(path, folder / "lib")
        return
    soname = re.findall(r"SONAME\s+(\S+)", output_of("objdump", "-p", path))[0]
    shutil.copy(path, folder / "lib" / soname)
    if soname != path.name:
        (folder / "lib" / path.name).symlink_to(soname)
    copy_needed_libraries(path, folder)


def copy_package(package: str, folder: Path) -> None:
    copy_headers(package, folder)
    names = flags_of(package, "--libs", "-l")
    for name in names:
        if not SYSTEM_LIBRARY.match(f"lib{name}."):
            copy_library(package, name, folder)
    includes = ["include", *(["include/json-c"] if package == "json-c" else [])]
    (folder / f"lib/pkgconfig/{package}.pc").write_text(
        "prefix=${pcfiledir}/../..\n"
        f"Name: {package}\nDescription: {package}\nVersion: {output_of('pkg-config', '--modversion', package)}"
        f"Cflags: {' '.join('-I${prefix}/' + include for include in includes)}\n"
        f"Libs: -L${{prefix}}/lib {' '.join('-l' + name for name in names)} -pthread\n"
    )


def copy_pyramidal(mechanisms: Path, folder: Path) -> None:
    for name in [*(path.name for path in mechanisms.glob("*.mod")), PYRAMIDAL_SHAPE]:
        copy = (folder / PYRAMIDAL_MECHANISMS / name).resolve()
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(mechanisms / name, copy)


def write(morphologies: Path, mechanisms: Path | None) -> None:
    if names := missing():
        raise CheckError(f"this machine has no {', '.join(names)} to pack")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name in ["bin", "include", "lib/pkgconfig", "morphologies"]:
            (folder / name).mkdir(parents=True)
        copy_meson(folder)
        copy_program("ninja", folder)
        copy_program("pkg-config", folder)
        for package in LIBRARIES:
            copy_package(package, folder)
        files = [shutil.copyfile(path, folder / "morphologies" / path.name) for path in morphologies.glob("*.swc")]
        if mechanisms:
            copy_pyramidal(mechanisms, folder)
        ARCHIVE.parent.mkdir(exist_ok=True)
        with tarfile.open(ARCHIVE, "w:gz") as archive:
            for path in sorted(folder.iterdir()):
                archive.add(path, path.name)
    packed = [*PROGRAMS, *LIBRARIES, *(["the pyramidal cell"] if mechanisms else [])]
    print(f"Packed {', '.join(packed)} and {len(files)} SWC files")
    print(f"into {ARCHIVE} ({ARCHIVE.stat().st_size / 1e6:.1f} MB).")
    print("Git ignores that folder: copy it along with the repository, and run tools/gpu-check there.")


def extend(variable: str, folder: Path) -> None:
    os.environ[variable] = ":".join(filter(None, [os.environ.get(variable), str(folder)]))


def supply_what_is_missing(folder: Path) -> None:
    """Unpacks the archive if there is one, and lets later commands use it if the machine lacks anything."""
    shutil.rmtree(folder, ignore_errors=True)
    if ARCHIVE.exists():
        folder.mkdir(parents=True)
        output_of("tar", "--no-same-owner", "-xzf", ARCHIVE, "-C", folder)
    if not (names := missing()):
        return
    if not ARCHIVE.exists():
        raise CheckError(
            f"this machine lacks {', '.join(names)}. Install them, or run tools/gpu-check --pack on a machine "
            f"that has them and bring {ARCHIVE.relative_to(ROOT)}"
        )
    print(f"This machine lacks {', '.join(names)}; using {ARCHIVE.relative_to(ROOT)}.", flush=True)
    extend("PATH", folder / "bin")
    extend("PKG_CONFIG_PATH", folder / "lib/pkgconfig")
    extend("LD_LIBRARY_PATH", folder / "lib")
