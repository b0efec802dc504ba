"""ROUGE-L and Lsum, by the bit-parallel LCS of `plain.lcs_length`.

A long text is taken in strips of one or four machine words. Only the carries pass from strip to
strip, so L needs memory by the length of the texts, and Lsum one bit per 64 cells of a table.
"""

import numpy as np
from numpy.typing import NDArray

from rouge_lab.arrays import Bits, Bytes, Counters, Ids, Ints
from rouge_lab.core.corpus import Corpus, Pairs
from rouge_lab.core.kernels.ngrams import count_unigrams
from rouge_lab.core.metrics import Metric
from rouge_lab.core.rules import Rules
from rouge_lab.jit import add_wide, count_ones, highest_bit, inlined, kernel, lowest_one, u64

_ZERO, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_STRIP = 254
_MANY_SENTENCES = 64


def count(metric: Metric, corpus: Corpus, pairs: Pairs, rules: Rules) -> tuple[Ints, Ints, Ints]:
    """Return the LCS length and both lengths."""
    lengths = np.diff(corpus.starts)
    hits = np.empty(len(pairs.predictions), np.int64)
    slots, positions = np.zeros(corpus.vocabulary, np.uint16), np.zeros(4 * _STRIP + 4, np.uint64)
    carries = np.empty(lengths.max(), np.uint8)
    _lcs_lengths(corpus.tokens, corpus.starts, *pairs, slots, positions, carries, hits)
    return hits, lengths[pairs.predictions], lengths[pairs.references]


def count_union(
    metric: Metric, corpus: Corpus, pairs: Pairs, rules: Rules
) -> tuple[Ints, Ints, Ints]:
    """Return the hits of the union LCS and both sizes."""
    assert corpus.sentences is not None
    tokens, starts, firsts = corpus.sentences
    lengths = np.diff(starts[firsts])
    others, marked = pairs[::-1] if rules.union_of_types else pairs
    widest = np.maximum.reduceat(np.append(np.diff(starts), 0), firsts[:-1])
    carries = (widest[marked] // 64 + 1) * (lengths[others] // 64 + 1)
    hits = np.empty(len(marked), np.int64)
    _union_hits(
        *(corpus.tokens, corpus.starts, tokens, starts, firsts, others, marked),
        rules.union_of_types,
        np.zeros(corpus.vocabulary, np.uint64),
        np.zeros((2, corpus.vocabulary), np.int32),
        np.zeros(corpus.vocabulary, np.int32),
        np.empty((lengths.max() + 1, 2), np.int32),
        np.empty(carries.max(), np.uint64),
        np.empty(widest.max(), np.uint64),
        np.empty(np.diff(firsts).max(), np.int64),
        hits,
    )
    if rules.union_of_types:
        return hits, *count_unigrams(corpus, pairs, distinct=True, left_out=0)[1:]
    return hits, np.diff(corpus.starts)[pairs.predictions], lengths[pairs.references]


@inlined
def _advance(row: np.uint64, positions: np.uint64, carry: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Take one word of a row past one token, and return it with the carry into the next."""
    matches = row & positions
    total = row + matches + carry
    return total | (row ^ matches), (matches | (row & ~total)) >> u64(63)


@kernel
def _run_strip(tokens: Ids, slots: NDArray[np.uint16], positions: Bits, carries: Bytes) -> int:
    """Take a row of four words past the tokens, and return how often it then steps up.

    The lowest bit brings the carry in, and the highest takes it out, so one addition does it all.
    """
    a, b, c, d = _ALL, _ALL, _ALL, _ALL >> _ONE
    for j in range(len(tokens)):
        at = slots[tokens[j]]
        m = (
            a & positions[at] | carries[j],
            b & positions[at + 1],
            c & positions[at + 2],
            d & positions[at + 3],
        )
        s = add_wide((a, b, c, d), m)
        a, b, c = s[0] | a ^ m[0] | _ONE, s[1] | b ^ m[1], s[2] | c ^ m[2]
        d, carries[j] = (s[3] | d ^ m[3]) & _ALL >> _ONE, s[3] >> u64(63)
    return count_ones(~a) + count_ones(~b) + count_ones(~c) + count_ones(~d) - 1  # type: ignore[no-any-return]


@kernel
def _lcs_lengths(
    tokens: Ids,
    starts: Ints,
    predictions: Ints,
    references: Ints,
    slots: NDArray[np.uint16],
    positions: Bits,
    carries: Bytes,
    hits: Ints,
) -> None:
    for pair in range(len(hits)):
        short = tokens[starts[predictions[pair]] : starts[predictions[pair] + 1]]
        long = tokens[starts[references[pair]] : starts[references[pair] + 1]]
        if len(short) > len(long):
            short, long = long, short
        for j in range(len(long)):
            carries[j] = 0
        length = 0
        for first in range(0, len(short), _STRIP):
            strip = short[first : first + _STRIP]
            # A word's positions are kept under its last place in the strip. Slot 0 stays empty.
            for i in range(len(strip)):
                slots[strip[i]] = 4 * i + 4
            for i in range(len(strip)):
                positions[u64(slots[strip[i]] + (i + 1 >> 6))] |= _ONE << u64(i + 1 & 63)
            if len(short) < 64:
                row = _ALL
                for j in range(len(long)):
                    row, _ = _advance(row, positions[slots[long[j]]], _ZERO)
                length = count_ones(~row)
            else:
                length += _run_strip(long, slots, positions, carries)
            for i in range(len(strip)):
                slots[strip[i]] = 0
            for k in range(4 * len(strip) + 4):
                positions[k] = 0
        hits[pair] = length


@kernel
def _union_hits(
    whole_tokens: Ids,
    whole_starts: Ints,
    tokens: Ids,
    starts: Ints,
    firsts: Ints,
    other_texts: Ints,
    marked_texts: Ints,
    types: bool,
    positions: Bits,
    budgets: Counters,
    heads: Counters,
    links: Counters,
    carries: Bits,
    rows: Bits,
    unwalked: Ints,
    hits: Ints,
) -> None:
    """Mark each sentence of one text by its LCS with each sentence of the other, and count.

    The strips of a sentence are first run upwards, keeping only the carries. Then, from the top,
    each strip's rows are computed again and walked back, as `plain.align` walks its table.

    Among many sentences, one of a single strip meets only those that hold a word still unmarked.
    `heads` and `links` chain them by word, and `unwalked` then notes which it has met.
    """
    for pair in range(len(hits)):
        other, marked = other_texts[pair], marked_texts[pair]
        for side in range(2):
            text = marked if side else other
            for token in whole_tokens[whole_starts[text] : whole_starts[text + 1]]:
                budgets[side, token] = 1 if types else budgets[side, token] + 1
        bounds = starts[firsts[other] : firsts[other + 1] + 1]
        stride = (bounds[-1] - bounds[0]) // 64 + 1
        chained = len(bounds) > _MANY_SENTENCES
        for s in range((len(bounds) - 1) * chained):
            unwalked[s] = 0
            for at in range(bounds[s], bounds[s + 1]):
                link = at - bounds[0] + 1
                links[link, 0], links[link, 1] = s, heads[tokens[at]]
                heads[tokens[at]] = link
        total = 0

        for sentence in range(firsts[marked], firsts[marked + 1]):
            words = tokens[starts[sentence] : starts[sentence + 1]]
            top = (len(words) - 1) // 64
            for k in range(top * stride):
                carries[k] = 0
            for s in range((len(bounds) - 1) * (top > 0)):
                unwalked[s] = bounds[s + 1] - bounds[s]

            for turn in range(2 * top + 1):
                level = top - abs(top - turn)
                strip = words[64 * level : 64 * level + 64]
                markable = marks = _ZERO
                for i in range(len(strip)):
                    positions[strip[i]] |= _ONE << u64(i)
                    markable |= u64(budgets[0, strip[i]] > 0) << u64(i)

                sought, link = _ZERO, 0
                for number in range(len(bounds) - 1):
                    s = number
                    if top == 0 and chained:
                        while markable & ~marks:
                            if link == 0 or marks & sought:
                                markable &= ~(marks | sought)
                                sought = markable & ~(markable - _ONE)
                                link = heads[strip[lowest_one(sought)]] if sought else 0
                                continue
                            s, link = links[link, 0], links[link, 1]
                            if unwalked[s] != ~sentence:
                                unwalked[s] = ~sentence
                                break
                    if top == 0 and markable & ~marks == 0:
                        break
                    against = tokens[bounds[s] : bounds[s] + unwalked[s] if top else bounds[s + 1]]
                    row = _ALL
                    if top == 0:
                        for j in range(len(against)):
                            matches = row & positions[against[j]]
                            rows[j] = row = (row + matches) | (row ^ matches)
                    else:
                        for j in range(len(against)):
                            at = bounds[s] - bounds[0] + j
                            word, bit, carry = level * stride + (at >> 6), u64(at & 63), _ZERO
                            if level:
                                carry = carries[word - stride] >> bit & _ONE
                            row, carry = _advance(row, positions[against[j]], carry)
                            rows[j] = row
                            if turn < top:
                                carries[word] |= carry << bit
                        if turn < top:
                            continue

                    # Dropping tokens on a tie goes on down to a match, or a step of the row.
                    left, below = u64(len(against)), _ALL
                    while left:
                        matches = positions[against[left - _ONE]]
                        stops = (matches | ~rows[left - _ONE]) & below
                        if stops == 0:
                            break
                        stop = highest_bit(stops)
                        marks |= stop & matches
                        below = (stop - _ONE) | (stop & ~matches)
                        left -= _ONE
                    if top:
                        unwalked[s] = left

                for i in range(len(strip)):
                    positions[strip[i]] = 0
                while marks:
                    token = strip[lowest_one(marks)]
                    marks &= marks - _ONE
                    hit = (budgets[0, token] > 0) & (budgets[1, token] > 0)
                    budgets[0, token] -= hit
                    budgets[1, token] -= hit
                    total += hit
        hits[pair] = total

        if chained:
            for token in tokens[bounds[0] : bounds[-1]]:
                heads[token] = 0
        for side in range(2):
            text = marked if side else other
            for token in whole_tokens[whole_starts[text] : whole_starts[text + 1]]:
                budgets[side, token] = 0
