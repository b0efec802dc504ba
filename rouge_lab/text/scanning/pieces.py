"""Run the steps before the filters on the scanner's distinct pieces."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from rouge_lab.text.pipeline import Pipeline
from rouge_lab.text.scanning.vocabulary import SENTENCE_END
from rouge_lab.text.steps.words import AsciiWords

_NO_SENTENCE_END = re.compile(r"""[\w,;:'"’“”()\[\]/$%–—-]*""")


@dataclass(frozen=True)
class PieceTokenizer:
    """Turns pieces into tokens and, with `sentences`, the ends of sentences among them."""

    pipeline: Pipeline
    normalizes: bool
    """The pieces were cut from raw text."""
    punctuates: bool
    """They were cut at spaces only, and the splitter has yet to see them."""
    sentences: bool

    def __call__(self, pieces: list[str]) -> tuple[Iterable[str | None], list[int] | None]:
        """Return the pieces' tokens, and how many each gave. Most are one plain ASCII word."""
        words = (
            list(map(str.lower, pieces)) if type(self.pipeline.tokenizer) is AsciiWords else pieces
        )
        others = [i for i, piece in enumerate(pieces) if not (piece.isascii() and piece.isalnum())]
        if not others:
            return words, None
        runs: list[Sequence[str | None]] = []
        counts, done = [1] * len(pieces), 0
        for i in others:
            tokens = self._tokenize(pieces[i])
            runs += [words[done:i], tokens]
            counts[i], done = len(tokens), i + 1
        return chain(chain.from_iterable(runs), words[done:]), counts

    def _tokenize(self, piece: str) -> Sequence[str | None]:
        front = self.pipeline
        if piece == "\n":
            return [SENTENCE_END]
        if self.normalizes and not piece.isascii():
            piece = front.normalize(piece)
        if not self.punctuates or _NO_SENTENCE_END.fullmatch(piece):
            return front.tokenizer(piece)
        # The words around it show whether a sentence ends at either edge of the piece.
        tokens: list[str | None] = []
        for sentence in front.splitter(f"x {piece} x"):
            tokens += front.tokenizer(sentence)
            if self.sentences:
                tokens.append(SENTENCE_END)
        return tokens[1:-2] if self.sentences else tokens[1:-1]
