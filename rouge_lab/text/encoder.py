"""Turn chunks of texts into token ids, for one pipeline or for several that share work."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from rouge_lab.arrays import Ids, starts_of
from rouge_lab.text.encoded import Encoded, Utf8Texts
from rouge_lab.text.normalizers import DropInvisible, UnicodeForm
from rouge_lab.text.pipeline import Pipeline, apply_filter, splits_between_tokens
from rouge_lab.text.splitters import Lines
from rouge_lab.text.steps import Filter
from rouge_lab.text.vocabulary import Expansion, Layer, Numbering
from rouge_lab.text.words import AsciiWords, Whitespace, Words, tokenize_pieces

_MOST_PIECES = 400_000


def front_of(pipeline: Pipeline) -> tuple[Any, ...]:
    """Return the steps before the filters. Pipelines that agree in them can share an `Encoder`."""
    return pipeline.normalizers, pipeline.splitter, pipeline.tokenizer


class Encoder:
    """Encodes chunks from any number of threads. Ids can be compared within a chunk only.

    Steps run under one lock, so a user's step need not be thread-safe.
    """

    def __init__(
        self,
        pipelines: Sequence[Pipeline],
        *,
        sentences: bool,
        compiled: bool,
        lock: threading.Lock,
    ) -> None:
        self._pipelines, self._sentences = pipelines, sentences
        self._front = front = pipelines[0]
        self._splits = sentences or not splits_between_tokens(front)
        self._scans = compiled and type(front.tokenizer) in (Words, AsciiWords, Whitespace)
        self._reads_bytes = (
            self._scans
            and all(type(step) in (UnicodeForm, DropInvisible) for step in front.normalizers)
            and (not self._splits or type(front.splitter) is Lines)
        )
        self._lock = lock
        self._memory = self._empty_memory()

    def encode(self, texts: Utf8Texts) -> Iterator[Encoded]:
        """Yield the texts' ids under each pipeline."""
        with self._lock:
            if len(self._memory.pieces) > _MOST_PIECES:  # memory must not grow with the vocabulary
                self._memory = self._empty_memory()
            memory = self._memory
        return self._scan(texts, memory) if self._scans else self._tokenize(texts, memory)

    def _empty_memory(self) -> "_Memory":
        pieces = Numbering()
        start: Layer | Numbering = pieces
        if self._scans:
            normalize = self._front.normalize if self._reads_bytes else str
            start = Layer(partial(tokenize_pieces, self._front.tokenizer, normalize), pieces)
        layers: list[tuple[Filter, Layer | Numbering, Layer]] = []
        ends = []
        for pipeline in self._pipelines:
            end = start
            for step in pipeline.filters:
                shared = [layer for s, before, layer in layers if before is end and s == step]
                if not shared:
                    shared = [Layer(partial(apply_filter, step), end)]
                    layers.append((step, end, shared[0]))
                end = shared[0]
            ends.append(end)
        return _Memory(pieces, ends)

    def _sentences_of(self, text: str) -> list[str]:
        normalized = self._front.normalize(text)
        return self._front.splitter(normalized) if self._splits else [normalized]

    def _tokenize(self, texts: Utf8Texts, memory: "_Memory") -> Iterator[Encoded]:
        """Run the tokenizer on each text, for one that needs context or for a small job."""
        with self._lock:
            split = [
                list(map(self._front.tokenizer, self._sentences_of(text))) if text else []
                for text in texts.strings()
            ]
            sentences = list(chain.from_iterable(split))
            pieces = memory.pieces.number(chain.from_iterable(sentences))
        piece_starts = starts_of(list(map(len, sentences)))
        firsts = starts_of(list(map(len, split)))
        for end in memory.ends:
            with self._lock:
                tokens, widths = end.resolve(pieces) if isinstance(end, Layer) else (pieces, None)
                size = len(end.strings if isinstance(end, Layer) else end)
            bounds = piece_starts if widths is None else starts_of(widths)[piece_starts]
            starts, kept = bounds[firsts], np.unique(bounds)
            yield Encoded(tokens, starts, kept, np.searchsorted(kept, starts), size)

    def _scan(self, texts: Utf8Texts, memory: "_Memory") -> Iterator[Encoded]:
        from rouge_lab.text.scanner import Scanner, translate

        if not self._reads_bytes:
            with self._lock:
                texts = Utf8Texts.of(
                    "\n".join(
                        [sentence.replace("\n", " ") for sentence in self._sentences_of(text)]
                    )
                    if text
                    else ""
                    for text in texts.strings()
                )
        own = memory.per_thread
        if not hasattr(own, "scanner"):
            with self._lock:
                own.scanner = Scanner(self._front.tokenizer, self._sentences)
            own.line_feed = 0
            own.tables = [Expansion() for _ in memory.ends]
            for table in own.tables:  # pieces are numbered from 1
                table.append(np.empty(0, np.uint32), np.zeros(1, np.int64))
        pieces, firsts = own.scanner.scan(texts)
        new = own.scanner.new_pieces()
        if self._sentences and not own.line_feed and "\n" in new:
            own.line_feed = len(own.tables[0]) + new.index("\n")
        with self._lock:
            shared: Ids = memory.pieces.number(new)
            sizes = []
            for end, table in zip(memory.ends, own.tables, strict=True):
                assert isinstance(end, Layer)
                if new:
                    table.append(*end.resolve(shared))
                sizes.append(len(end.strings))
        for table, size in zip(own.tables, sizes, strict=True):
            yield translate(pieces, firsts, own.line_feed, table, size)


class _Memory:
    """What an encoder has learned: the pieces, and the last layer of each pipeline."""

    def __init__(self, pieces: Numbering, ends: list[Layer | Numbering]) -> None:
        self.pieces, self.ends = pieces, ends
        self.per_thread = threading.local()
