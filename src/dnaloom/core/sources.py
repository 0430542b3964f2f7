"""Where the package's files are, and which of them a script depends on."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The folder with config/, resources/ and workflow/. A checkout has its own, and a wheel carries a copy.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]

_IMPORT = re.compile(r"(?m)^\s*from (dnaloom[\w.]*) import (\([^)]*\)|.*)")
_RUN = re.compile(r'file_of\("([\w.]+)"\)')


def file_of(module: str) -> str:
    """For a module that another process runs. Naming it here counts as importing it."""
    return str(_path(module))


def digest(script: Path) -> str:
    """Changes with the script and with each module that it imports, at any remove, but not with the version."""
    texts = map(_text, dependencies(script) - {PACKAGE / "__init__.py"})
    return hashlib.sha256("".join(sorted(texts)).encode()).hexdigest()[:16]


def dependencies(script: Path) -> set[Path]:
    found, pending = set(), [script]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imported(path)
    return found


@cache
def _imported(path: Path) -> list[Path]:
    return [*(_origin(*source) for source in _names(path)), *map(_path, _RUN.findall(_text(path)))]


def _names(path: Path) -> Iterator[tuple[str, str]]:
    for module, names in _IMPORT.findall(_text(path)):
        yield from ((module, name) for name in re.findall(r"(\w+)(?: as \w+)?", names.partition("#")[0]))


@cache
def _origin(module: str, name: str) -> Path:
    """The file behind `from module import name`. A package only passes its modules' names on."""
    if _path(module).name != "__init__.py":
        return _path(module)
    source = next((source for source, passed in _names(_path(module)) if passed == name), None)
    if source:
        return _origin(source, name)
    return _path(f"{module}.{name}") if _path(f"{module}.{name}").exists() else _path(module)


@cache
def _path(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
