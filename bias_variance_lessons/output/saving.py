"""Writing files so that nothing is lost: not a user's own file, nor an old one if a write fails."""

import errno
import hashlib
import os
import re
import shutil
import stat
import zlib
from pathlib import Path

SEAL = re.compile(rb"bias-variance-lessons ([0-9a-f]{64})")
# For each suffix: the seal goes before the last of these bytes, and is written like this.
SEAL_PLACES = {
    ".html": (b"", b"<!-- %s -->\n"),
    ".md": (b"", b"<!-- %s -->\n"),
    ".svg": (b"", b"<!-- %s -->\n"),
    ".tex": (b"", b"%% %s\n"),
    ".pdf": (b"startxref", b"%% %s\n"),
    ".ipynb": (b'"kernelspec"', b'"written_by": "%s",\n  '),
    ".png": (b"\0\0\0\0IEND", b"tEXtComment\0%s"),
}


def write_whole(path: Path, content: bytes) -> None:
    """Write beside the file, and put the result in its place only when it is complete."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_read_only(path):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def is_read_only(path: Path) -> bool:
    """Ask the file's mode too, since the system lets an administrator write to anything."""
    if not path.exists():
        return False
    return not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def sealed(content: bytes, suffix: str) -> bytes:
    """Add a checksum of the content, as a comment that no reader of such a file shows."""
    anchor, _ = SEAL_PLACES[suffix]
    place = content.rindex(anchor)
    checksum = hashlib.sha256(content).hexdigest().encode()
    return content[:place] + _seal(checksum, suffix) + content[place:]


def is_free_or_sealed(path: Path) -> bool:
    """Say whether a path is free, or holds a sealed file that nobody has changed since."""
    if not path.exists():
        return True
    if not path.is_file() or is_read_only(path):
        return False
    content = path.read_bytes()
    checksums: list[bytes] = SEAL.findall(content)
    if not checksums:
        return False
    unsealed = content.replace(_seal(checksums[-1], path.suffix.lower()), b"")
    return hashlib.sha256(unsealed).hexdigest().encode() == checksums[-1]


def _seal(checksum: bytes, suffix: str) -> bytes:
    _, template = SEAL_PLACES[suffix]
    seal = template % (b"bias-variance-lessons " + checksum)
    if suffix != ".png":
        return seal
    # A PNG chunk is its length, a type of four letters, the data, and a checksum of its own.
    return (len(seal) - 4).to_bytes(4) + seal + zlib.crc32(seal).to_bytes(4)
