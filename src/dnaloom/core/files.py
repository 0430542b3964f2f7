"""Reading possibly compressed files, and writing outputs that appear whole or not at all."""

import hashlib
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from isal.isal_zlib import error as IsalError
from xopen import xopen

from dnaloom.core.errors import UserError

StrPath = str | os.PathLike[str]

_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")  # SAM specification, 4.1.2


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Turn the ways in which reading `path` can fail into one line."""
    try:
        yield
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (EOFError, zlib.error, IsalError):  # type: ignore[misc]
        raise UserError(f"{path}: the compressed data is cut off or damaged") from None
    except OSError as error:
        raise UserError(f"{error.filename or path}: {error.strerror or error}") from None


@contextmanager
def open_text(path: StrPath) -> Iterator[IO[str]]:
    with reading(path), xopen(_whole(path), "rt", encoding="utf-8-sig", threads=0) as handle:
        yield handle


@contextmanager
def open_bytes(path: StrPath) -> Iterator[IO[bytes]]:
    """The uncompressed content of `path`."""
    with reading(path), xopen(_whole(path), "rb", threads=0) as handle:
        yield handle


def _whole(path: StrPath) -> StrPath:
    """A bgzip file that was cut between two blocks is sound gzip. Only the lack of its last, empty block shows it."""
    if Path(path).is_file():
        with Path(path).open("rb") as handle:
            start = handle.read(len(_BGZF_END))
            handle.seek(-len(start), os.SEEK_END)
            if start[:4] + start[12:16] == _BGZF_END[:4] + _BGZF_END[12:16] and handle.read() != _BGZF_END:
                raise EOFError
    return path


def plain_size(path: StrPath) -> int:
    """The size of a file that is to be stored."""
    with reading(path):
        size = Path(path).stat().st_size
    if not Path(path).is_file():
        raise UserError(f"{path}: not a plain file; pack a folder with tar or zip first")
    return size


def content_sha256(path: StrPath) -> str:
    """SHA-256 of the uncompressed content, which does not depend on who compressed it."""
    digest = hashlib.sha256()
    with open_bytes(path) as handle:
        while chunk := handle.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """A scratch name for a file or folder, which takes the name `path` only if the block succeeds."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{os.getpid()}.partial.{target.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


@contextmanager
def create(path: StrPath, mode: Any = "wt") -> Iterator[IO[Any]]:
    """Write `path` atomically, compressed if its name says so."""
    with atomic(path) as scratch, xopen(scratch, mode, threads=0) as handle:
        yield handle


def refuse_overwrite(output: StrPath, inputs: Iterable[StrPath]) -> None:
    """Check, before any long work, that writing `output` can succeed and loses no input."""
    if Path(output).exists() and not Path(output).is_file():
        raise UserError(f"{output}: the output must be a file")
    if Path(output).exists() and any(Path(path).exists() and Path(path).samefile(output) for path in inputs):
        raise UserError(f"{output}: the output would overwrite an input")


def refuse_full_folder(output: StrPath) -> None:
    if Path(output).exists() and (not Path(output).is_dir() or any(Path(output).iterdir())):
        raise UserError(f"{output}: already exists; remove it, or name a new folder")


@contextmanager
def new_folder(path: StrPath) -> Iterator[Path]:
    """Fill the folder `path` atomically. It must not hold anything yet."""
    refuse_full_folder(path)
    with atomic(Path(path).resolve()) as scratch:
        scratch.mkdir()
        yield scratch
