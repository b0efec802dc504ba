"""Kernels that cut UTF-8 bytes into pieces, number the pieces, and map them to tokens."""

import numpy as np

from rouge_lab.arrays import Bits, Bytes, Ids, Ints
from rouge_lab.jit import bytes_between, count_ones, kernel, load_word, lowest_one, u64

JOINS, SEPARATES, BEGINS = 0, 1, 2
"""What a character does: continue a piece, lie between pieces, or begin a new one."""

_ZERO, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_LONG = np.uint64(0xFEFEFEFEFEFEFEFE)  # no UTF-8 text holds the bytes FE and FF
_UNUSED_BYTES = np.array([(2**64 - 1) << 8 * used & 2**64 - 1 for used in range(9)], np.uint64)


@kernel
def mark_pieces(
    data: Bytes, starts: Ints, ranges: Bytes, classes: Bytes, lines: bool, edges: Bits, firsts: Ints
) -> None:
    """Set a bit in ``edges[0]`` where a piece starts, and in ``edges[1]`` just past its end.

    One-byte characters join if they lie in `ranges`. Those from U+2000 to U+FFFF are looked up in
    `classes`, and all others join. With `lines`, a line feed is a piece of its own. `firsts`
    receives the number of each text's first piece.
    """
    end = starts[-1]
    text = pieces = 0
    last_inside = last_line = spill = _ZERO
    for block in range(edges.shape[1]):
        base = 64 * block
        inside = _ZERO
        for k in range(len(ranges)):
            inside |= bytes_between(data, base, ranges[k, 0], ranges[k, 1])
        line = bytes_between(data, base, np.uint8(10), np.uint8(10)) if lines else _ZERO
        cuts = line | line << _ONE | last_line
        inside = (inside | line) & ~spill
        spill = _ZERO
        wide = bytes_between(data, base, np.uint8(0xE2), np.uint8(0xEF))
        while wide:
            bit = u64(lowest_one(wide))
            wide &= wide - _ONE
            at = u64(base) + bit
            code = (data[at] & 15) << 12 | (data[at + _ONE] & 63) << 6 | data[at + u64(2)] & 63
            cuts |= u64(classes[u64(code)] == BEGINS) << bit
            gap = u64(7 * (classes[u64(code)] == SEPARATES))
            inside &= ~(gap << bit)
            spill = gap >> _ONE >> (u64(63) - bit)
        if end - base < 64:
            inside &= (_ONE << u64(end - base)) - _ONE

        upto = text
        while upto < len(starts) and starts[upto] < base + 64:
            cuts |= _ONE << u64(starts[upto] - base)
            upto += 1
        before = inside << _ONE | last_inside
        edges[0, block] = opening = inside & (~before | cuts)
        edges[1, block] = before & (~inside | cuts)
        while text < upto:
            firsts[text] = pieces + count_ones(opening & (_ONE << u64(starts[text] - base)) - _ONE)
            text += 1
        pieces += count_ones(opening)
        last_inside, last_line = inside >> u64(63), line >> u64(63)


@kernel
def list_bits(bits: Bits, places: Ids) -> None:
    """Write the position of every set bit. `places` needs 16 spare cells."""
    done = 0
    for block in range(len(bits)):
        word = bits[block]
        at = u64(done)
        done += count_ones(word)
        while word:  # sixteen at a time, needed or not: a test per bit would be mispredicted
            for _ in range(16):
                places[at] = 64 * block + lowest_one(word)
                word &= word - _ONE
                at += _ONE


@kernel
def number_pieces(
    data: Bytes,
    opens: Ids,
    closes: Ids,
    slots: Ids,
    keys: Bits,
    spelled: Bytes,
    spelled_starts: Ints,
    known: int,
    ids: Ids,
) -> tuple[int, int]:
    """Give each piece its number, from 1, in a hash table that holds `known` pieces so far.

    A piece of up to 16 bytes is its own key; a longer one is compared with its spelling, which
    is kept with an FF byte after it. Return how many pieces were done before the table ran out
    of room, and how many it then holds.
    """
    mask, shift = u64(len(slots) - 1), u64(64 - lowest_one(len(slots)))
    for piece in range(len(ids)):
        start = np.int64(opens[piece])
        length = closes[piece] - start
        low = load_word(data, start) | _UNUSED_BYTES[u64(min(length, 8))]
        high = load_word(data, start + 8) | _UNUSED_BYTES[u64(min(max(length - 8, 0), 8))]
        if length > 16:
            for offset in range(8, length - 8, 8):
                low = (low ^ low >> u64(29)) * _MIXERS[0] + load_word(data, start + offset)
            low = (low ^ low >> u64(29)) * _MIXERS[1] + load_word(data, start + length - 8)
            high = _LONG
        mixed = (low ^ high * _MIXERS[1]) * _MIXERS[0]
        slot = (mixed ^ mixed >> u64(32)) * _MIXERS[0] >> shift
        while True:
            number = u64(slots[slot])
            if (keys[number, 0] ^ low) | (keys[number, 1] ^ high) == 0 and number:
                if length <= 16:
                    break
                kept = spelled_starts[number]
                if spelled_starts[number + _ONE] - kept == length + 1:
                    last = length - 8
                    differ = load_word(data, start + last) ^ load_word(spelled, kept + last)
                    for offset in range(0, last, 8):
                        differ |= load_word(data, start + offset) ^ load_word(
                            spelled, kept + offset
                        )
                    if differ == 0:
                        break
            if number == 0:
                kept = spelled_starts[known + 1]
                if known + 1 == len(keys) or kept + length >= len(spelled):
                    return piece, known
                known += 1
                for offset in range(length):
                    spelled[kept + offset] = data[start + offset]
                spelled[kept + length] = 0xFF
                spelled_starts[known + 1] = kept + length + 1
                keys[known, 0], keys[known, 1] = low, high
                slots[slot] = number = u64(known)
                break
            slot = (slot + _ONE) & mask
        ids[piece] = number
    return len(ids), known


@kernel
def translate(
    pieces: Ids, firsts: Ints, table_starts: Ids, table: Ids, tokens: Ids, starts: Ints
) -> bool:
    """Replace each piece by its tokens, or return False if `tokens` is too short for them."""
    done = _ZERO
    starts[0] = 0
    for text in range(len(firsts) - 1):
        own = pieces[firsts[text] : firsts[text + 1]]
        for i in range(len(own)):
            first = u64(table_starts[own[i]])
            length = table_starts[own[i] + _ONE] - first
            tokens[done] = table[first]  # written even for a dropped piece, to spare a branch
            if length > 1:
                if np.int64(done + length) + len(pieces) - firsts[text] - i > len(tokens):
                    return False
                for k in range(_ONE, length):
                    tokens[done + k] = table[first + k]
            done += length
        starts[text + 1] = done
    return True


@kernel
def cut_sentences(tokens: Ids, starts: Ints, sentence_starts: Ints, first_sentences: Ints) -> None:
    """Take the zeros out of `tokens` and `starts`, and note the sentences that they ended."""
    done = sentences = first = 0
    sentence_starts[0] = first_sentences[0] = 0
    for text in range(len(starts) - 1):
        own, first = tokens[first : starts[text + 1]], starts[text + 1]
        for i in range(len(own) + 1):
            if i < len(own) and own[i]:
                tokens[u64(done)] = own[i]
                done += 1
            elif done > sentence_starts[sentences]:
                sentences += 1
                sentence_starts[sentences] = done
        starts[text + 1], first_sentences[text + 1] = done, sentences
