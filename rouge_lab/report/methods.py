"""A paper's methods sentence, read off a signature."""

import re
from collections.abc import Sequence

from rouge_lab.display import metric_name
from rouge_lab.errors import RougeError
from rouge_lab.scoring.signature import Signature

# A step that is not here with exactly these settings is named as the signature names it.
_STEPS = {
    r"DropDebris\(\)": "removal of markup and model debris",
    r"CleanUp\(\)": "removal of chat preambles, list numbers and link addresses",
    r"UnicodeForm\(\)": "NFKC normalization",
    r"UnifyLetters\((?:language='\w+')?\)": "unified letter encodings",
    r"DropInvisible\(\)": "removal of invisible characters",
    r"DropInvisible\(keep_joiner=True\)": "removal of invisible characters but the Persian joiner",
    r"DropJoiner\(\)": "removal of that joiner at the end",
    r"Spelling\(language='(\w+)'\)": r"unified variant spellings (\1)",
    r"SentenceMarkers\(\)": "sentence markers read as line breaks",
    r"Punctuation\(\)": "sentences ending at line breaks and final punctuation",
    r"Lines\(\)": "sentences ending at line breaks",
    r"FullStops\(\)": "sentences ending at full stops",
    r"Words\(\)": "Unicode word tokens",
    r"Numbers\((?:language='\w+')?\)": "Unicode word tokens with each number kept whole",
    r"Numbers\(language='(\w+)',segment=True\)": r"word segmentation (\1) with numbers kept whole",
    r"Segmenter\(language='(\w+)'\)": r"word segmentation (\1)",
    r"AsciiWords\((?:unicode_case=False)?\)": "lower-cased tokens of a-z and 0-9 only",
    r"Whitespace(?:OrBlank)?\(\)": "whitespace-separated tokens",
    r"CaseFold\((?:language='\w+')?\)": "case folding",
    r"Snowball\(language='([\w-]+)'\)": r"Snowball stemming (\1)",
    r"Porter\(\)|PublishedPorter\(.*\)|PyRougeStems\(.*\)": "Porter stemming",
    r"XlsumStems\(language='(\w+)'\)": r"Snowball stemming (\1) of all but stop words",
    r"XlsumCleaning\(\)": "lower-casing, removal of punctuation",
    r"XlsumWords\(\)": "runs of letters or of digits as tokens",
    r"XlsumSegments\(language='(\w+)'\)": r"word segmentation (\1)",
    r"JiebaSpaces\(\)": "word segmentation with jieba",
    r"PyRougeContractions\(\)": "splitting of five contractions",
    r"Lemmas\(language='([\w-]+)'\)": r"lemmatization (\1)",
    r"StopWords\(language='([\w-]+)'(?:,segmented=True)?\)": r"stop-word removal (\1)",
    r"SmartStopWords\(\)": "stop-word removal (SMART list)",
    r"SplitCompounds\((?:language='[\w-]+')?\)": "compound splitting",
}
_PROGRAMS = {
    "perl": "ROUGE-1.5.5",
    "rouge-score": "the rouge-score package",
    "py-rouge": "the py-rouge package",
    "py-rouge-weighted": "the py-rouge package, whose ROUGE-W weight also changes its ROUGE-L",
    "xlsum": "XL-Sum's multilingual scorer",
    "rouge-chinese": "the rouge-chinese package",
    "pltrdy-1.0.1": "the rouge package 1.0.1",
    "pltrdy-0.3.2": "the rouge package 0.3.2",
}
_REFERENCES = {
    "best_f": "the one with the best F was used for each metric",
    "best_recall": "the one with the best recall was used for each metric",
    "pooled": "their counts were pooled",
    "mean": "their scores were averaged",
    "joined": "all were joined into one text",
}


def scoring_sentence(signature: str | None, metrics: Sequence[str], *, several: bool) -> str:
    """Say how the scores were made, and nothing that the signature does not say.

    `several` tells whether a row may have had more than one reference.
    """
    names = joined([metric_name(metric) for metric in metrics])
    verb = "was" if len(metrics) == 1 else "were"
    try:
        parsed = Signature.parse(signature)
    except RougeError:
        said = f"as {signature!r}, which rouge-lab cannot read" if signature else "nowhere"
        return f"{names} {verb} read from the file; the settings are recorded {said}."
    program = parsed.program
    imitating = f", reproducing {_PROGRAMS.get(program, program)}" if program else ""
    language = f" for the language {parsed.language}" if parsed.language else ""
    by_sentence = "rougeLsum" in metrics or (program is not None and "rougeW" in metrics)
    steps = parsed.steps(splitter=by_sentence)
    phrases = list(map(_phrase, steps))
    choices = [phrase or step for phrase, step in zip(phrases, steps, strict=True)]
    if all(phrases) and not re.search("stemming|lemmatization", " ".join(choices)):
        choices.append("no stemming")
    if "keep_case" in (parsed.shortcuts or ""):
        choices.append("no case folding")
    if parsed.limit:
        choices.append(f"a length limit of {parsed.limit}")
    if parsed.ngrams == "distinct":
        choices.append("each distinct n-gram counted once")
    if "rougeW" in metrics or program == "py-rouge-weighted":
        choices.append(f"a ROUGE-W weight of {parsed.weight}")
    if parsed.alpha:
        choices.append(f"F weighted by α = {parsed.alpha}")
    elif parsed.beta != "1":
        choices.append(f"F weighted by β = {parsed.beta}")
    using = joined(choices)
    if several:
        using += f"; of several references, {_REFERENCES.get(parsed.references, parsed.references)}"
    return (
        f"{names} {verb} computed with rouge-lab{language}{imitating}, using {using} "
        f"(signature: {signature})."
    )


def joined(words: Sequence[str]) -> str:
    """Return "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _phrase(step: str) -> str:
    for pattern, phrase in _STEPS.items():
        if found := re.fullmatch(pattern, step):
            return found.expand(phrase)
    return ""
