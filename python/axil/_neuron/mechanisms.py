"""Finds the NMODL file of each of NEURON's mechanisms, and asks Axil what it lets one set."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._library import call_for_json
from .hoc import read, suffixed
from .problems import Problems

# The parameters of those mechanisms of NEURON that Axil has too.
_BUILT_IN = {
    "pas": ["g", "e"],
    "hh": ["gnabar", "gkbar", "gl", "el"],
    "IClamp": ["delay", "dur", "amp"],
    "SEClamp": ["rs", "dur1", "amp1", "dur2", "amp2", "dur3", "amp3"],
    "ExpSyn": ["tau", "e"],
    "Exp2Syn": ["tau1", "tau2", "e"],
    "AlphaSynapse": ["onset", "tau", "gmax", "e"],
    "NetStim": ["interval", "number", "start", "noise"],
    "IntFire1": ["tau", "refrac"],
}
_CLAMPED_BY_BUILT_IN = {("Exp2Syn", "tau1"), ("NetStim", "noise")}
_HH_IONS = [{"name": ion, "reads": [f"e{ion}"], "writes": [f"i{ion}"]} for ion in ("na", "k")]
_COMMENT = re.compile(r"\bCOMMENT\b.*?\bENDCOMMENT\b|\bTITLE\b[^\n]*|[:?][^\n]*", re.DOTALL)
_NAME = re.compile(r"\b(?:SUFFIX|POINT_PROCESS|ARTIFICIAL_CELL)\s+(\w+)")
_RANDOM = re.compile(r"\b(RANDOM|scop_random|exprand|normrand|poisrand)\b")


@dataclass
class Mechanism:
    """`failure` says why Axil cannot run it. Other lists are as `axil mod` gives them."""

    name: str
    path: Path | None = None
    failure: str = ""
    code: str = ""
    is_train: bool = False
    parameters: list[str] = field(default_factory=list)
    globals: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    pointers: list[str] = field(default_factory=list)
    function_tables: list[str] = field(default_factory=list)
    ions: list[dict[str, Any]] = field(default_factory=list)

    def draws_random_numbers(self) -> bool:
        return bool(_RANDOM.search(self.code))

    def assigns(self, name: str) -> bool:
        if (self.name, name) in _CLAMPED_BY_BUILT_IN:
            return True
        body = re.sub(r"\bPARAMETER\s*\{[^}]*\}", "", self.code)
        return bool(re.search(rf"\b{name.partition('[')[0]}\s*(\[[^\]]*\]\s*)?=(?!=)", body))


@dataclass
class Loaded:
    """What NEURON says of a mechanism."""

    file: str
    text: str
    is_point: bool
    is_artificial: bool
    emits_spikes: bool


class Catalogue:
    """Describes mechanisms as they are met, and remembers those that the model uses."""

    def __init__(self, h: Any, paths: Iterable[str | os.PathLike[str]], problems: Problems) -> None:
        self._h, self._problems = h, problems
        self._given = _by_name(paths)
        self._described: dict[str, Mechanism] = {}
        self.loaded = _loaded(h)
        self.used: dict[str, Mechanism] = {}

    def describe_all(self, names: Iterable[str]) -> None:
        """Describing compiles a file, so a first import gains from doing several at once."""
        wanted = list(names)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            self._described.update(zip(wanted, pool.map(self._describe, wanted), strict=True))

    def describe(self, name: str) -> Mechanism:
        if name not in self._described:
            self._described[name] = self._describe(name)
        return self._described[name]

    def use(self, name: str) -> Mechanism:
        if name not in self.used:
            mechanism = self.used[name] = self.describe(name)
            if mechanism.failure:
                self._problems.add(f"the mechanism {name}: {mechanism.failure}")
            for table in mechanism.function_tables:
                cause = "a FUNCTION_TABLE, whose values NEURON does not give back"
                self._problems.add(cause, f"{table} of {name}", "function_tables")
        return self.used[name]

    def use_fixed_reversal(self, ion: str) -> str:
        """A mechanism that writes a reversal potential keeps Nernst's equation from replacing it."""
        name = f"fixed_e{ion}"
        if name not in self.used:
            text = (
                f": Holds e{ion} whatever the concentrations do.\n"
                f"NEURON {{ SUFFIX {name} USEION {ion} WRITE e{ion} RANGE e }}\n"
                f"PARAMETER {{ e (mV) }}\nASSIGNED {{ e{ion} (mV) }}\nINITIAL {{ e{ion} = e }}\n"
            )
            self.used[name] = Mechanism(name, _keep(name, text))
        return name

    def globals(self) -> dict[str, dict[str, float]]:
        found = {name: self._globals_of(mechanism) for name, mechanism in self.used.items()}
        return {name: values for name, values in found.items() if values}

    def _globals_of(self, mechanism: Mechanism) -> dict[str, float]:
        names = {key: suffixed(key, mechanism.name) for key in mechanism.globals}
        declared = self._h.name_declared
        return {key: read(self._h, name) for key, name in names.items() if declared(name.partition("[")[0])}

    def uses_tables(self) -> bool:
        switches = [f"usetable_{name}" for name in self.used if self._h.name_declared(f"usetable_{name}")]
        off = [switch for switch in switches if not getattr(self._h, switch)]
        if off and len(off) < len(switches):
            for switch in off:
                self._problems.add("tables that are off for some mechanisms only", switch, "usetable")
            return True
        return not off

    def files(self) -> list[str]:
        """Those of the mechanisms in use, and any other that is needed for an ion's valence."""
        mechanisms = list(self.used.values())
        uses = [ion for mechanism in mechanisms for ion in mechanism.ions]
        known = {"na", "k", "ca"} | {ion["name"] for ion in uses if ion.get("valence") is not None}
        paths = [mechanism.path for mechanism in mechanisms if mechanism.path]
        for ion in sorted({ion["name"] for ion in uses} - known):
            valence = self._h.ion_charge(f"{ion}_ion")
            text = f"NEURON {{ SUFFIX valence_of_{ion} USEION {ion} READ e{ion} VALENCE {valence:g} }}\n"
            paths.append(_keep(f"valence_of_{ion}", f"{text}ASSIGNED {{ e{ion} (mV) }}\n"))
        return [str(path) for path in paths]

    def _describe(self, name: str) -> Mechanism:
        if name in _BUILT_IN:
            return Mechanism(name, parameters=_BUILT_IN[name], ions=_HH_IONS if name == "hh" else [])
        path = self._given.get(name) or self._neurons_file(name)
        if path is None:
            return Mechanism(name, failure="NEURON holds no NMODL text for it, and `mechanisms` has no such file")
        code = _code(path)
        try:
            found = call_for_json("axil_mechanism_inspect", os.fsencode(path))
        except InputError as error:
            return Mechanism(name, path, str(error), code)
        return Mechanism(
            name,
            path,
            code=code,
            is_train=found["kind"] == "given_train",
            parameters=[parameter["name"] for parameter in found["parameters"]],
            globals=[parameter["name"] for parameter in found["globals"]],
            variables=[variable["name"] for variable in found["variables"]],
            pointers=found["pointers"],
            function_tables=found["function_tables"],
            ions=found["ions"],
        )

    def _neurons_file(self, name: str) -> Path | None:
        """The file that NEURON compiled if it is unchanged, or else a copy of the text that NEURON holds."""
        loaded = self.loaded.get(name)
        if not loaded or not loaded.text:
            return None
        path = Path(loaded.file)
        if os.path.isfile(path) and os.access(path, os.R_OK):
            code = _code(path)
            if "INCLUDE" in code or code.split() == _COMMENT.sub("", loaded.text).split():
                return path.resolve()
        return _keep(name, loaded.text)


def _loaded(h: Any) -> dict[str, Loaded]:
    found, name = {}, h.ref("")
    for is_point in (False, True):
        types = h.MechanismType(int(is_point))
        for i in range(int(types.count())):
            types.select(i)
            types.selected(name)
            try:
                text = types.code()
            except UnicodeDecodeError as error:
                text = error.object.decode("latin-1")
            is_artificial, emits = is_point and types.is_artificial(i), is_point and types.has_net_event(i)
            found[name[0]] = Loaded(types.file(), text, is_point, bool(is_artificial), bool(emits))
    return found


def _code(path: Path) -> str:
    try:
        return _COMMENT.sub("", path.read_text("latin-1"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; expected a .mod file or a folder of them") from error


def _by_name(paths: Iterable[str | os.PathLike[str]]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in (Path(given).resolve() for given in paths):
        for file in sorted(path.glob("*.mod")) if path.is_dir() else [path]:
            match = _NAME.search(_code(file))
            name = match[1] if match else file.stem
            if found.setdefault(name, file) != file and name != "nothing":
                raise InputError(f"mechanisms: {found[name]} and {file} both define {name}; expected one of them")
    return found


def _keep(name: str, text: str) -> Path:
    """Writes NMODL text where it outlasts this process, since a saved model names the file."""
    data = text.encode()
    path = _private_folder() / f"{name}-{hashlib.sha256(data).hexdigest()[:16]}.mod"
    if not path.is_file() or path.read_bytes() != data:
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(data)
        os.replace(file.name, path)
    return path


def _private_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    cache = Path(os.environ.get("AXIL_CACHE") or Path(caches, "axil")).resolve()
    folders = [cache, cache / "neuron"]
    try:
        for folder in folders:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            status = folder.stat()
            if status.st_uid != os.getuid() or status.st_mode & 0o022 or not os.access(folder, os.W_OK):
                break
        else:
            return folders[-1]
    except OSError:
        pass
    return Path(tempfile.mkdtemp(prefix="axil-"))
