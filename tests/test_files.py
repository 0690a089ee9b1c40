"""The writer that every output goes through."""

import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphwright._files import replacing, write_file


@pytest.fixture
def path(tmp_path):
    """An earlier output."""
    (tmp_path / "out").write_bytes(b"old")
    return tmp_path / "out"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_failed_write_keeps_the_earlier_file_and_names_it(path):
    with pytest.raises(OSError, match=f"No space.*{path}'$"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert contents(path.parent) == {"out": b"old"}


def test_a_private_file_is_private_while_it_is_written(path):
    path.chmod(0o640)
    with replacing(path) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o640
        file.write(b"new")
    assert (stat.S_IMODE(path.stat().st_mode), contents(path.parent)) == (0o640, {"out": b"new"})


def test_a_link_is_followed_and_a_pipe_is_written_to(path):
    (link := path.with_name("link")).symlink_to(path.name)
    write_file(link, b"new")
    assert link.is_symlink() and path.read_bytes() == b"new"
    os.mkfifo(pipe := path.with_name("pipe"))
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(pipe.read_bytes)
        write_file(pipe, b"piped")
    assert pipe.is_fifo() and read.result() == b"piped"


def test_two_writers_do_not_meet(path):
    with replacing(path) as slow:
        write_file(path, b"quick")
        slow.write(b"slow")
    assert contents(path.parent) == {"out": b"slow"}


def test_a_killed_writer_leaves_the_earlier_file(path):
    script = f"""
import os
from graphwright._files import replacing
with replacing({str(path)!r}) as file:
    os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGKILL
    assert path.read_bytes() == b"old"
    write_file(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_new_file_has_the_permissions_that_open_would_give(path):
    write_file(new := path.with_name("new"), b"new")
    assert new.stat().st_mode == path.stat().st_mode


def test_the_longest_name_and_a_missing_folder(path):
    write_file(long := path.with_name("n" * 255), b"new")
    assert long.read_bytes() == b"new"
    with pytest.raises(FileNotFoundError, match="There is no folder"):
        write_file(path.parent / "absent" / "out", b"")
