"""The matches behind `core.plain`'s counts, as words of the two texts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from rouge_lab.core import plain
from rouge_lab.core.metrics import Metric
from rouge_lab.core.rules import Rules
from rouge_lab.explanation.alignment import common_pairs
from rouge_lab.explanation.spans import Reading, Word

Words: TypeAlias = tuple[Word, ...]
Pair: TypeAlias = tuple[int, int]


class Side(NamedTuple):
    """A text, read twice if a program truncates its tokens and its sentences differently."""

    reading: Reading
    by_sentence: Reading

    @property
    def tokens(self) -> plain.Text:
        """What is counted."""
        sentences = [_tokens(sentence) for sentence in self.by_sentence.sentences]
        return plain.Text(_tokens(self.reading.words), sentences)


class Match(NamedTuple):
    """One shared n-gram or skip-bigram, or one run of a common subsequence."""

    prediction: Words
    reference: Words


def find_matches(metric: Metric, prediction: Side, reference: Side, rules: Rules) -> list[Match]:
    """List the matches, in the order of the reference."""
    ours, theirs = prediction.reading.words, reference.reading.words
    if metric.family == "Lsum" and rules.union_of_types:
        return _union_of_types(prediction, reference)
    if rules.needs_sentences(metric):
        return _union(prediction, reference, rules.weight if metric.family == "W" else None)
    if metric.family == "W":
        pairs = plain.lcs_pairs(_tokens(ours), _tokens(theirs), rules.weight)
    else:
        pairs = common_pairs(_tokens(ours), _tokens(theirs))
    if metric.family in ("L", "W"):
        return [_match(run, ours, theirs) for run in _runs(pairs)]
    return _shared_grams(metric, ours, theirs, pairs, rules)


def _tokens(words: Iterable[Word]) -> list[str]:
    return [word.token for word in words]


def _match(pairs: Sequence[Pair], ours: Words, theirs: Words) -> Match:
    return Match(tuple(ours[i] for i, _ in pairs), tuple(theirs[j] for _, j in pairs))


def _runs(pairs: Iterable[Pair]) -> list[list[Pair]]:
    runs: list[list[Pair]] = []
    for i, j in pairs:
        if not runs or runs[-1][-1] != (i - 1, j - 1):
            runs.append([])
        runs[-1].append((i, j))
    return runs


def _shared_grams(
    metric: Metric, ours: Words, theirs: Words, lcs: list[Pair], rules: Rules
) -> list[Match]:
    """Pair off equal grams. The counts leave open which repeats to take.

    Those written alike go first, so that a stemmer gets no credit for a match that was there
    anyway; then those on the LCS, which a reader would pick.
    """
    left = _grams(metric, ours, {i for i, _ in lcs}, rules)
    right = _grams(metric, theirs, {j for _, j in lcs}, rules)
    matches, seen = [], set()
    keys: list[Callable[[Word], Hashable]] = [lambda w: (w.token, w.forms[0]), lambda w: w.token]
    for key in keys:
        unused = defaultdict(list)
        for gram in reversed(right):
            unused[tuple(map(key, gram))].append(gram)
        unmatched = []
        for gram in left:
            if not (partners := unused.get(tuple(map(key, gram)))):
                unmatched.append(gram)
            elif not rules.distinct or tuple(_tokens(gram)) not in seen:
                seen.add(tuple(_tokens(gram)))
                matches.append(Match(gram, partners.pop()))
        left, right = unmatched, [gram for grams in unused.values() for gram in reversed(grams)]
    return sorted(matches, key=lambda match: [word.start for word in match.reference])


def _grams(metric: Metric, words: Words, preferred: set[int], rules: Rules) -> list[Words]:
    places: Any = plain.grams(metric, range(len(words)), rules)
    grams = [place if isinstance(place, tuple) else (place,) for place in places]
    grams.sort(key=lambda gram: not preferred.issuperset(gram))
    return [tuple(words[i] for i in gram) for gram in grams]


def _sentence_pairs(one: Side, other: Side, weight: float | None) -> Iterator[Pair]:
    """Pair each sentence of one text with every sentence of the other, by place in the texts."""
    others, start = other.tokens.sentences, 0
    for sentence in one.tokens.sentences:
        other_start = 0
        for tokens in others:
            for i, j in plain.lcs_pairs(tokens, sentence, weight):
                yield start + j, other_start + i
            other_start += len(tokens)
        start += len(sentence)


def _union_of_types(prediction: Side, reference: Side) -> list[Match]:
    ours, theirs = prediction.reading.words, reference.reading.words
    pairs = sorted(_sentence_pairs(prediction, reference, None), reverse=True)
    firsts = sorted({ours[i].token: (i, j) for i, j in pairs}.values(), key=lambda pair: pair[1])
    return [_match(run, ours, theirs) for run in _runs(firsts)]


def _union(prediction: Side, reference: Side, weight: float | None) -> list[Match]:
    ours, theirs = prediction.reading.words, reference.by_sentence.words
    partners = defaultdict(list)
    for j, i in _sentence_pairs(reference, prediction, weight):
        partners[j].append(i)
    if weight is None:
        budget = Counter(prediction.tokens.tokens) & Counter(reference.tokens.tokens)
        counted = []
        for j in sorted(partners):
            budget[theirs[j].token] -= 1
            counted += [j] * (budget[theirs[j].token] >= 0)
        chosen = _one_partner_each(counted, partners, ours, theirs)
        runs = _runs((chosen[j], j) for j in counted)
    else:
        starts = [0]
        for sentence in reference.by_sentence.sentences:
            starts.append(starts[-1] + len(sentence))
        found = plain.union_runs(prediction.tokens, reference.tokens, weight)
        places = [[starts[number] + j for j in run] for number, run in found]
        chosen = _one_partner_each([j for run in places for j in run], partners, ours, theirs)
        runs = [[(chosen[j], j) for j in run] for run in places]
    return [_match(run, ours, theirs) for run in runs]


def _one_partner_each(
    counted: list[int], partners: dict[int, list[int]], ours: Words, theirs: Words
) -> dict[int, int]:
    """Give each counted word of the reference a word of the prediction to itself.

    Two sentences may align with the same word. The second then spends a repeat of that word.
    """
    free = set(range(len(ours)))
    chosen: dict[int, int] = {}
    for j in counted:
        fitting = [i for i in partners[j] if i in free and ours[i].token == theirs[j].token]
        if fitting:
            following = chosen.get(j - 1, -2) + 1
            chosen[j] = following if following in fitting else fitting[0]
            free.remove(chosen[j])
    repeats = defaultdict(list)
    for i in sorted(free, reverse=True):
        repeats[ours[i].token].append(i)
    return chosen | {j: repeats[theirs[j].token].pop() for j in counted if j not in chosen}
