"""Writing files and directories so that a failure leaves the earlier ones intact."""

import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

__all__ = ["atomic_write", "atomic_write_all", "atomic_write_text"]

_TEMP_DIRECTORY_NAME = re.compile(r"\.partial-[a-z0-9_]{8}")
_WINDOWS_STALE_SECONDS = 86_400


@contextmanager
def atomic_write(destination: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a path at which to create a file or directory; on success it replaces `destination`."""
    with atomic_write_all([destination]) as (temp_path,):
        yield temp_path


@contextmanager
def atomic_write_all(destinations: Iterable[str | os.PathLike[str]]) -> Iterator[list[Path]]:
    """Like `atomic_write` for several `destinations`: an error leaves all of them as they were."""
    targets = [Path(destination).resolve() for destination in destinations]
    with ExitStack() as stack:
        temp_paths = [stack.enter_context(_make_temp_directory(t.parent)) / t.name for t in targets]
        yield temp_paths
        pairs = list(zip(temp_paths, targets, strict=True))
        for temp_path, target in pairs:
            _flush(temp_path)
            if target.exists():
                shutil.copymode(target, temp_path)
        with ExitStack() as rollback:
            for temp_path, target in pairs:
                backup = _back_up(target, temp_path) if target != targets[-1] else None
                _replace(temp_path, target)
                if target != targets[-1]:
                    rollback.callback(_restore, backup, target)
            rollback.pop_all()


def atomic_write_text(destination: str | os.PathLike[str], text: str) -> None:
    """Write `text` as UTF-8, with the same line ends on every system."""
    with atomic_write(destination) as temp_path:
        temp_path.write_text(text, encoding="utf-8", newline="\n")


def get_backup_path(directory: Path) -> Path:
    """Return the path that holds `directory` during its replacement."""
    return directory.with_name(f".{directory.name}.previous")


@contextmanager
def _make_temp_directory(parent: Path) -> Iterator[Path]:
    """Yield a new directory in `parent`, locked so that other writers know that it is in use."""
    parent.mkdir(parents=True, exist_ok=True)
    _remove_stale_directories(parent)
    with ExitStack() as stack:
        directory = None
        # Another writer may take it for stale between its creation and its lock.
        while directory is None or not directory.exists():
            directory = parent / f".partial-{secrets.token_hex(4)}"
            # On Windows a private mode would be inherited by the file, and outlast its move.
            directory.mkdir(0o777 if sys.platform == "win32" else 0o700)
            stack.callback(shutil.rmtree, directory, ignore_errors=True)
            with suppress(OSError):
                stack.enter_context(_lock_directory(directory, wait=True))
        yield directory


@contextmanager
def _lock_directory(directory: Path, wait: bool) -> Iterator[None]:
    """Hold a lock that ends with the process. Without `wait`, raise `OSError` if it is held."""
    if sys.platform == "win32":
        if not wait and time.time() - directory.stat().st_mtime < _WINDOWS_STALE_SECONDS:
            raise BlockingIOError(directory)
        yield
        return
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


def _remove_stale_directories(parent: Path) -> None:
    """A killed process leaves its partial output, which may hold a copy of users' reviews."""
    for path in parent.glob(".partial-*"):
        if _TEMP_DIRECTORY_NAME.fullmatch(path.name):
            with suppress(OSError), _lock_directory(path, wait=False):
                shutil.rmtree(path)


def _back_up(target: Path, temp_path: Path) -> Path | None:
    if not target.exists():
        return None
    backup = temp_path.with_name(f".{secrets.token_hex(4)}")
    return Path((shutil.copytree if target.is_dir() else shutil.copy2)(target, backup))


def _restore(backup: Path | None, target: Path) -> None:
    if backup is not None:
        _replace(backup, target)
    elif target.is_dir():
        shutil.rmtree(target)
    else:
        target.unlink()


def _replace(source: Path, target: Path) -> None:
    if not (source.is_dir() and target.is_dir()):
        source.replace(target)
        return
    # No portable call exchanges two directories, so after a kill readers look at the backup.
    backup = get_backup_path(target)
    shutil.rmtree(backup, ignore_errors=True)
    target.rename(backup)
    try:
        source.rename(target)
    except BaseException:
        backup.rename(target)
        raise
    shutil.rmtree(backup, ignore_errors=True)


def _flush(temp_path: Path) -> None:
    for path in (temp_path, *temp_path.rglob("*")):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
