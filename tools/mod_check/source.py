"""What the text of a .mod file says, where NEURON offers no way to ask."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

NAME = r"[A-Za-z_]\w*"
PROSE = re.compile(r"\bCOMMENT\b.*?\bENDCOMMENT\b|\bTITLE\b[^\n]*|(\bVERBATIM\b.*?\bENDVERBATIM\b)|[:?][^\n]*", re.S)
VERBATIM = re.compile(r"\bVERBATIM\b(.*?)\bENDVERBATIM\b", re.S)
# Comments, #include, a printf of plain values, an early return, and a fresh copy of an ion's value.
TRIVIAL_C = re.compile(
    r"/\*.*?\*/|//[^\n]*|#\s*include[^\n]*"
    r'|\bprintf\s*\(\s*"(?:\\.|[^"\\])*"[^()]*\)\s*;'
    r"|\breturn\s*0?\s*;|\b(\w+)\s*=\s*_ion_\1\s*;",
    re.S,
)
NAMES = rf"{NAME}(?:\s*,\s*{NAME})*"
NAMING = rf"\b(?:SUFFIX|POINT_PROCESS|ARTIFICIAL_CELL)\s+({NAME})"
USEION = re.compile(
    rf"\bUSEION\s+({NAME})(?:\s+READ\s+({NAMES}))?(?:\s+WRITE\s+({NAMES}))?(?:\s+VALENCE\s+([-+.\d]+))?"
)


@dataclass(frozen=True)
class Ion:
    name: str
    reads: list[str]
    writes: list[str]
    valence: str


def split_names(text: str) -> list[str]:
    return re.findall(NAME, text)


def without_comments(path: Path) -> str:
    text = re.sub(r"\r\n?", "\n", path.read_bytes().decode("latin-1"))
    return PROSE.sub(lambda match: match[1] or " ", text)


@dataclass(frozen=True)
class Source:
    path: Path

    @cached_property
    def files(self) -> list[Path]:
        """The file, then those that it includes."""
        found = [self.path]
        for file in found:
            for name in re.findall(r'\bINCLUDE\s*"([^"]+)"', without_comments(file)):
                included = file.parent / name
                if included.is_file() and included not in found:
                    found.append(included)
        return found

    @cached_property
    def digest(self) -> str:
        parts = [file.read_bytes() for file in self.files] + ([] if self.has(NAMING) else [self.path.stem.encode()])
        return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]

    @cached_property
    def text(self) -> str:
        return "\n".join(map(without_comments, self.files))

    @cached_property
    def code(self) -> str:
        return VERBATIM.sub(" ", self.text)

    def has(self, pattern: str) -> bool:
        return re.search(pattern, self.code) is not None

    @property
    def mechanism(self) -> str:
        """A file that names none is named after itself."""
        match = re.search(NAMING, self.code)
        return match[1] if match else self.path.stem

    @property
    def is_point(self) -> bool:
        return self.has(r"\b(POINT_PROCESS|ARTIFICIAL_CELL)\b")

    @property
    def is_artificial(self) -> bool:
        return self.has(r"\bARTIFICIAL_CELL\b")

    @property
    def is_vecstim(self) -> bool:
        return self.is_artificial and self.has(r"\bPROCEDURE\s+play\b") and "vector_vec" in self.text

    @property
    def has_real_c(self) -> bool:
        return any(TRIVIAL_C.sub("", block).strip() for block in VERBATIM.findall(self.text))

    @property
    def uses_old_random(self) -> bool:
        return self.has(r"\b(normrand|exprand|poisrand|scop_random)\s*\(")

    @property
    def ions(self) -> list[Ion]:
        return [Ion(name, split_names(r), split_names(w), z) for name, r, w, z in USEION.findall(self.code)]

    @property
    def pointers(self) -> list[str]:
        return split_names(" ".join(re.findall(rf"\bPOINTER\s+({NAMES})", self.code)))

    @property
    def function_tables(self) -> dict[str, int]:
        """With their numbers of arguments."""
        found = re.findall(rf"\bFUNCTION_TABLE\s+({NAME})([^\n]*)", self.code)
        return {name: rest.count(",") + 1 for name, rest in found}

    def assigns(self, name: str) -> bool:
        statements = re.sub(r"\b(PARAMETER|CONSTANT|UNITS)\s*\{[^}]*\}", " ", self.code)
        return re.search(rf"\b{name}\s*(\[[^\]]*\]\s*)?=(?!=)", statements) is not None
