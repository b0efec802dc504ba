"""Bytes from a file, a pipe or a gzip archive, which can be read more than once."""

import codecs
import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from rouge_lab.errors import RougeError, did_you_mean, warn
from rouge_lab.tables.options import option

BLOCK_BYTES = 4 << 20
# What is guessed about a file is guessed from this much, so it cannot depend on the block size.
HEAD_BYTES = 1 << 16

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Source:
    """An open input. "-" is standard input. A pipe is copied to a temporary file first."""

    def __init__(self, path: str | os.PathLike[str], stack: ExitStack) -> None:
        if not isinstance(path, str | os.PathLike):
            raise RougeError(f"Expected the path of a file, not {type(path).__name__}.")
        self.name = "standard input" if path == "-" else os.fspath(path)
        self.suffix = Path(self.name.lower().removesuffix(".gz")).suffix
        with self.reading():
            stream = _standard_input() if path == "-" else stack.enter_context(_open(Path(path)))
            if path == "-" or not stream.seekable():
                stream = self._copied(stream, stack)
            self.stream: IO[bytes] = stream
            if self.read(0, 2) == b"\x1f\x8b":
                stream.seek(0)
                unpacked = stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb"))
                self.stream = cast("IO[bytes]", unpacked)
        self.head = self.read(0, HEAD_BYTES)

    def _copied(self, pipe: IO[bytes], stack: ExitStack) -> IO[bytes]:
        try:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(pipe, copy)
                return stack.enter_context(os.fdopen(os.dup(copy.fileno()), "rb"))
        except OSError as error:
            raise RougeError(
                f"Cannot copy {self.name} to a temporary file: {error.strerror or error}. "
                "Name a file instead, or set TMPDIR to a folder with room."
            ) from error

    def read(self, start: int, size: int = -1) -> bytes:
        with self.reading():
            self.stream.seek(start)
            return self.stream.read(size)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn the failures of the disk and of gzip into messages that name this input."""
        try:
            yield
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise RougeError(
                f"{self.name} is a damaged or incomplete gzip file ({error}). Copy it again."
            ) from error
        except OSError as error:
            raise RougeError(f"Cannot read {self.name}: {error.strerror or error}.") from error


def _standard_input() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise RougeError("Nothing is piped to standard input. Pipe a table in, or name a file.")
    return sys.stdin.buffer


def _open(path: Path) -> IO[bytes]:
    path = path.expanduser()
    if path.is_dir():
        raise RougeError(f"Cannot read {path}: it is a folder. Name a file in it.")
    if not path.exists():
        neighbours = [other.name for other in path.parent.glob("*")]
        raise RougeError(f"The file {path} does not exist.{did_you_mean(path.name, neighbours)}")
    return path.open("rb")


class Text:
    """A source in any encoding, seen as valid UTF-8. Offsets count those UTF-8 bytes."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source = source
        self.name = source.name
        mark = next((mark for mark in _MARKS if source.head.startswith(mark)), b"")
        self._start = len(mark)
        chosen = _MARKS.get(mark) or encoding or _unmarked_utf16(source.head) or "utf-8"
        self._encoding = codecs.lookup(chosen).name
        if self._encoding in ("utf-16", "utf-32"):  # These two codecs insist on a mark.
            self._encoding = _unmarked_utf16(source.head) or f"{self._encoding}-le"
        self.head = source.head[self._start :].decode(self._encoding, "replace").lstrip("\ufeff")
        if not self._encoding.startswith("utf") and _looks_like_utf8(source.head):
            warn(
                f"{self.name} holds UTF-8, which is garbled when read as {encoding}. Name no "
                "encoding, and if the file joins parts in two encodings, save them all as UTF-8."
            )

    def blocks(self, errors: str = "strict") -> Iterator[bytes]:
        """Yield the text from its start, in blocks that end between characters."""
        decoder = codecs.getincrementaldecoder(self._encoding)(errors)
        position, offset = self._start, 0
        while True:
            raw = self.source.read(position, BLOCK_BYTES)
            pending = decoder.getstate()[0]
            if offset and self._encoding == "utf-8" and not pending and _is_utf8(raw):
                block = raw
            else:
                try:
                    text = decoder.decode(raw, final=not raw)
                except UnicodeDecodeError as error:
                    raise self._undecodable(error, offset) from None
                block = (text if offset else text.lstrip("\ufeff")).encode()
            position += len(raw)
            if block:
                yield block
            if not raw:
                return
            offset += len(block)

    def line_at(self, offset: int) -> int:
        """Count the lines up to an offset. It reads the file again, so it is for messages only."""
        line, after_return = 1, False
        for block in self.blocks("replace"):
            part = block[:offset]
            line += part.count(b"\n") + part.count(b"\r") - part.count(b"\r\n")
            line -= after_return and part.startswith(b"\n")
            after_return = part.endswith(b"\r")
            offset -= len(block)
            if offset <= 0:
                break
        return line

    def _undecodable(self, error: UnicodeDecodeError, offset: int) -> RougeError:
        before = error.object[: error.start].decode(self._encoding, "replace")
        line = self.line_at(offset + len(before.encode()))
        context = before[-20:].replace("\r", "\n").rpartition("\n")[2]
        fix = (
            "Its byte-order mark names that encoding, so it is damaged or joins several files."
            if self._start
            else f"Name its encoding. Files from Windows usually need "
            f"{option('encoding', 'cp1252')}."
        )
        return RougeError(
            f"{self.name} is not valid {self._encoding.upper()}: line {line} has the byte "
            f"0x{error.object[error.start]:02X}{f' after {context!r}' if context else ''}. {fix}"
        )


def _is_utf8(data: bytes) -> bool:
    """Validate without decoding, which is several times faster."""
    try:
        pa.array([data], pa.large_binary()).cast(pa.large_string())
    except pa.ArrowInvalid:
        return False
    return True


def _looks_like_utf8(head: bytes) -> bool:
    """Text in other encodings is valid UTF-8 only here and there, by chance."""
    text = head.decode(errors="replace")
    invalid = text.count("\N{REPLACEMENT CHARACTER}")
    return len(text) - len(text.encode("ascii", "ignore")) > 2 * invalid


def _unmarked_utf16(head: bytes) -> str | None:
    """Recognize UTF-16 without a mark: spaces, line ends and ASCII have every other byte zero."""
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) < max(2, len(head[:400]) // 4) or min(even, odd) * 10 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
