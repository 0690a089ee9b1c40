"""The one way to write a file: whenever the process stops, the path has the old one or the new."""

from __future__ import annotations

import os
import stat
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, TypeAlias

from graphwright._errors import GraphError

PathLike: TypeAlias = str | os.PathLike[str]

_SWEPT = 16  # temporary names of one target; looking for them is cheaper than listing a folder
_STRETCH = 1 << 22  # bytes
_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def replacing(path: PathLike, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file to write to, which takes the path's place if the block ends well.

    As with `open`, a link is followed, and a pipe or a device is written to directly.
    """
    path = Path(path)
    with naming(path):
        if path.exists() and not path.is_file():
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        require_folder(target)
        remove_abandoned(target)
        with closing(StagedFile(target, mode)) as staged:
            yield staged.file
            staged.sync()
            staged.commit()


def write_file(path: PathLike, data: bytes, mode: int = 0o666) -> None:
    with replacing(path, mode) as file:
        file.write(data)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write names no file, or a temporary one: this names the file that was asked for."""
    try:
        yield
    except OSError as error:
        is_ours = error.filename is None or str(error.filename2 or error.filename).endswith(".tmp")
        if error.errno is None or not is_ours:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


def require_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to save {path.name} in.")


def is_among(path: Path, files: Iterable[PathLike]) -> bool:
    """By any of its names."""
    return path.exists() and any(os.path.exists(file) and path.samefile(file) for file in files)


def require_other_file(path: PathLike, inputs: Iterable[PathLike], what: str = "an input") -> None:
    if is_among(Path(path), inputs):
        raise GraphError(f"Writing {path} would overwrite {what}: choose another output.")


class StagedFile:
    """What is to replace `target`, with its owner and permissions, or else with `mode` less umask.

    It is no more open than the file `part_of`, to which it belongs, if that exists.

    On Linux it has no name until it needs one, so that a killed process leaves nothing behind.
    It is locked for as long as it is open, which tells it from an abandoned one.
    """

    def __init__(self, target: Path, mode: int = 0o666, part_of: Path | None = None) -> None:
        self._target = target
        self._name: Path | None = None
        self.is_kept = False  # under its temporary name
        old = [file.stat() for file in (target, part_of) if file is not None and file.exists()]
        self.file = self._create(0o600 if old else mode)
        if old:
            _copy_access(old, self.file.fileno())

    def _create(self, mode: int) -> BinaryIO:
        if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
            with suppress(OSError):  # not every file system has it
                unnamed = os.open(self._target.parent, os.O_TMPFILE | os.O_RDWR, mode)
                _lock(unnamed, wait=True)
                return os.fdopen(unnamed, "r+b")
        for name in (temporary_name(self._target, slot) for slot in count()):
            with suppress(FileExistsError):
                flags = os.O_CREAT | os.O_EXCL | os.O_RDWR | getattr(os, "O_BINARY", 0)
                named = os.open(name, flags, mode)
                _lock(named, wait=True)
                if _is_named(named, name):
                    break
                os.close(named)  # it was taken for abandoned before the lock
        self._name = name
        return os.fdopen(named, "r+b")

    def write_all(self, chunks: Iterable[bytes]) -> None:
        """The disk starts on each stretch while the next is written, which leaves `sync` little."""
        handed = end = self.file.tell()
        for chunk in chunks:
            end += self.file.write(chunk)
            if end - handed >= _STRETCH and hasattr(os, "posix_fadvise"):
                with suppress(OSError):  # it is only advice
                    os.posix_fadvise(
                        self.file.fileno(), handed, end - handed, os.POSIX_FADV_DONTNEED
                    )
                handed = end

    def sync(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())

    def name(self) -> Path:
        """Its temporary name, beside the target."""
        slots, descriptor = count(), self.file.fileno()
        while self._name is None:
            name = temporary_name(self._target, next(slots))
            with suppress(FileExistsError):  # with `src_dir_fd`, Python follows the link in /proc
                os.link(_OPEN_FILES / str(descriptor), name, src_dir_fd=descriptor)
                self._name = name
        return self._name

    def commit(self) -> None:
        name = self.name()
        if not _is_named(self.file.fileno(), name):  # locks may not reach from machine to machine
            raise GraphError(f"Another program is writing {self._target} too.")
        if sys.platform == "win32":
            self.file.close()
        os.replace(name, self._target)
        self._name = None

    def close(self) -> None:
        if sys.platform == "win32":
            self._drop_file()
        try:
            if self._name is not None and not self.is_kept:
                self._name.unlink(missing_ok=True)
        finally:
            self._drop_file()

    def _drop_file(self) -> None:
        with suppress(OSError):  # what could not be written has been reported, and fails again
            self.file.close()


def temporary_name(target: Path, slot: int | str) -> Path:
    whole_name = zlib.crc32(os.fsencode(target.name))
    return target.with_name(f"{target.name[:50]}.{whole_name:08x}.{slot}.tmp")


def temporary_names(target: Path) -> list[Path]:
    return [temporary_name(target, slot) for slot in range(_SWEPT)]


def remove_abandoned(target: Path, but: Collection[str] = ()) -> None:
    """The temporary files that killed writers of this target have left."""
    for name in temporary_names(target):
        if name.name not in but and os.path.isfile(name):
            with suppress(OSError):  # it is gone, another user's, or open on Windows
                if sys.platform == "win32":
                    name.unlink()
                    continue
                with name.open("r+b") as file:
                    if _lock(file.fileno(), wait=False) and _is_named(file.fileno(), name):
                        name.unlink()


@contextmanager
def taking_turns(target: Path) -> Iterator[None]:
    """For writers that replace several files together, whose renames must not interleave."""
    name = temporary_name(target, "lock")
    while True:
        with name.open("ab") as file:
            if not _lock(file.fileno(), wait=True):
                break
            if _is_named(file.fileno(), name):
                try:
                    yield
                finally:
                    name.unlink(missing_ok=True)
                return
    with suppress(OSError):  # another writer has it open
        name.unlink()
    yield


def _lock(descriptor: int, wait: bool) -> bool:
    """False if another holds the lock, or the system has none."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            return True
    return False


def _is_named(descriptor: int, name: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), name.stat())
    except FileNotFoundError:
        return False


def _copy_access(files: list[os.stat_result], descriptor: int) -> None:
    """The first one's owner, and the permissions that all of them give."""
    if sys.platform != "win32":
        old = files[0]
        for owner, group in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):  # only some users may
                os.fchown(descriptor, owner, group)
        mode = old.st_mode & (files[-1].st_mode | 0o700) & 0o777
        if os.fstat(descriptor).st_gid != old.st_gid:
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # no more than anyone had
        with suppress(OSError):  # FAT has no permissions
            os.fchmod(descriptor, mode)
