"""Atomic writes: whenever the process stops, the path has the old file or the new."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeAlias

from graphwright._errors import GraphError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file to write to, which takes the path's place if the block ends well.

    As with `open`, a link is followed, and a pipe or a device is written to directly.
    """
    path = Path(path)
    with naming(path):
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        require_folder(target)
        with closing(Stage(mode)) as stage:
            with stage.new_file(target) as file:
                yield file
            stage.commit(*stage.targets)


def write_file(path: PathLike, data: bytes, mode: int = 0o666) -> None:
    with replacing(path, mode) as file:
        file.write(data)


def mode_of(sources: Iterable[Path | None]) -> int:
    """For a file that is made from these: those who cannot read them all cannot read it."""
    mode = 0o666
    for source in filter(os.path.exists, filter(None, sources)):
        readers = source.stat().st_mode & 0o044
        mode &= 0o600 | readers | readers >> 1
    return mode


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


class Stage:
    """Files that are written beside their targets. Those that are not put in place are removed."""

    def __init__(self, mode: int) -> None:
        self._mode = mode
        self.targets: dict[Path, Path] = {}  # by temporary name

    def close(self) -> None:
        for name in self.targets:
            name.unlink(missing_ok=True)

    @contextmanager
    def new_file(self, target: Path, part_of: Path | None = None) -> Iterator[BinaryIO]:
        """With the target's owner and permissions, or else with the stage's mode less umask.

        It is no more open than that mode, or than the file `part_of`, to which it belongs.
        """
        # Not `tempfile`, which ignores umask, and makes the file before its name can be noted.
        name = target.with_name(f"{target.name[:50]}.{os.urandom(8).hex()}.tmp")
        self.targets[name] = target
        old = [file.stat() for file in (target, part_of) if file is not None and file.exists()]
        with open(name, "xb", opener=partial(os.open, mode=0o600 if old else self._mode)) as file:
            if old:
                _copy_access(old[0], old[-1].st_mode & self._mode, file.fileno())
            yield file
            file.flush()
            os.fsync(file.fileno())

    def write(self, target: Path, chunks: Iterable[bytes], part_of: Path | None = None) -> Path:
        """Returns its temporary name."""
        with self.new_file(target, part_of) as file:
            file.writelines(chunks)
        return Path(file.name)

    def commit(self, *names: Path) -> None:
        """Puts them in place in this order. If that is interrupted, it is finished first."""
        try:
            for name in names:
                os.replace(name, self.targets[name])
        except BaseException:
            for name in filter(Path.exists, () if names[0].exists() else names):
                os.replace(name, self.targets[name])
            raise


@contextmanager
def filling(out: Path, sources: Sequence[Path], mode: int) -> Iterator[Path]:
    """A folder whose files all move into `out` if the block ends well. Others there stay."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(".tmp", dir=out.parent) as name, closing(Stage(mode)) as stage:
        yield (folder := Path(name))
        files = [file for file in folder.rglob("*") if file.is_file()]
        stage.targets = {file: out / file.relative_to(folder) for file in files}
        for file, target in stage.targets.items():
            require_other_file(target, sources, "the source")
            with suppress(OSError):  # FAT has no permissions
                file.chmod(file.stat().st_mode & mode)
        for target in stage.targets.values():
            target.parent.mkdir(parents=True, exist_ok=True)
        stage.commit(*files)


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """For writers that replace several files together, whose renames must not interleave."""
    with ExitStack() as held:
        with suppress(ImportError, OSError):  # not every system has locks on folders
            import fcntl

            held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _copy_access(old: os.stat_result, most: int, descriptor: int) -> None:
    """Its owner and its permissions, of which others keep those in `most`."""
    if sys.platform != "win32":
        for owner, group in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):  # only some users may
                os.fchown(descriptor, owner, group)
        mode = old.st_mode & (most | 0o711) & 0o777
        if os.fstat(descriptor).st_gid != old.st_gid:
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # no more than anyone had
        with suppress(OSError):  # FAT has no permissions
            os.fchmod(descriptor, mode)
