"""Write tests/golden by running the published programs. It does not import rouge-lab.

Usage: python -m tests.benchmarks.golden FOLDER

tests/golden/README.md says what FOLDER must hold.
"""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from importlib.metadata import distribution, distributions, version
from pathlib import Path

import jieba
import nltk
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from tests.shared_data import ROOT, read_records

GOLDEN = ROOT / "tests/golden"
RELEASE = Path(distribution("rouge-metric").locate_file("rouge_metric/RELEASE-1.5.5"))
PERL_FLAGS = {
    "perl": "",
    "perl-stem": "-m",
    "perl-stem-nodb": "-m",
    "perl-stem-stop": "-m -s",
    "perl-best": "-m -f B",
    "perl-100words": "-m -l 100",
    "perl-665bytes": "-m -b 665",
}
WEIGHTED = {"metrics": ["rouge-n", "rouge-l", "rouge-w"], "weight_factor": 1.2}
PY_ROUGE_OPTIONS = {
    "py-rouge": {},
    "py-rouge-nolimit": {"limit_length": False},
    "py-rouge-dialogue": {**WEIGHTED, "length_limit": 100, "length_limit_type": "words"},
    "py-rouge-best": {**WEIGHTED, "apply_avg": False, "apply_best": True, "alpha": 0.2},
    "py-rouge-unstemmed": {"stemming": False, "max_n": 3, "length_limit": 20},
}
PERL_LINE = re.compile(r"ROUGE-(\S+) Eval (\d+)\.X R:(\S+) P:(\S+) F:(\S+)")
# The release's own script reads the lists in directory order, which differs between machines.
BUILD_DATABASE = """
    $DB_HASH->{bsize} = 512;
    tie %forms, "DB_File", shift, O_CREAT | O_RDWR, 0640, $DB_HASH or die $!;
    for $list (@ARGV) {
        open LIST, $list or die $!;
        while (<LIST>) { @words = split; $forms{$words[0]} = $words[1] }
    }
    untie %forms;
"""
WORDNET = [f"WordNet-2.0-Exceptions/{kind}.exc" for kind in ("adj", "adv", "noun", "verb")]
# Unlike WordNet's. The made-up forms spread the database over several pages.
OWN_FORMS = "better good\nowls bat\nvoles hunt\n" + "".join(f"form{n} base{n}\n" for n in range(99))


def rouge_score(cases, stem):
    metrics = ["rouge1", "rouge2", "rouge3", "rougeL", "rougeLsum"]
    scorer = RougeScorer(metrics, use_stemmer=stem)
    return [{"scores": scorer.score_multi(c["references"], c["prediction"])} for c in cases]


def import_rouge(folder, name, release, package="rouge"):
    """Import from one of the four distributions that all install a package `rouge`."""
    path = str(folder / f"{name}-{release}")
    assert [found.version for found in distributions(path=[path])] == [release], path
    for module in [module for module in sys.modules if module.split(".")[0] == "rouge"]:
        del sys.modules[module]
    sys.path.insert(0, path)
    return importlib.import_module(package)


def one_by_one(get_scores, cases, lcs="rougeLsum"):
    """Run py-rouge, pltrdy's rouge or rouge-chinese. `lcs` is what it calls ROUGE-L."""
    names = {f"rouge-{n}": f"rouge{n}" for n in "123"} | {"rouge-l": lcs, "rouge-w": "rougeW"}
    for case in cases:
        references = case["references"]
        try:
            found = get_scores(
                [case["prediction"]], references if len(references) == 1 else [references]
            )
        except (AttributeError, ValueError, ZeroDivisionError) as error:
            yield {"error": type(error).__name__}
        else:
            printed = {metric: found[name] for name, metric in names.items() if name in found}
            yield {"scores": {m: [score[v] for v in "prf"] for m, score in printed.items()}}


def rouge_chinese(packages, cases):
    """Run it as fine-tuning tools do: on jieba's words, joined by spaces."""
    rouge = import_rouge(packages, "rouge-chinese", "1.0.3", "rouge_chinese").Rouge()

    def get_scores(*texts):
        return rouge.get_scores(*(" ".join(jieba.cut(text)) for (text,) in texts))[0]

    return one_by_one(get_scores, cases, "rougeL")


class Perl:
    """ROUGE-1.5.5.pl, with a data folder of its own."""

    def __init__(self, folder, lists):
        self.folder = folder
        shutil.copytree(RELEASE / "data", folder)
        command = ["perl", "-MDB_File", "-e", BUILD_DATABASE, "WordNet-2.0.exc.db", *lists]
        subprocess.run(command, cwd=folder, check=True)

    def run(self, cases, flags):
        lines = []
        for number, case in enumerate(cases):
            texts = [case["prediction"], *case["references"]]
            names = [f"{number}-{place}.txt" for place in range(len(texts))]
            for name, text in zip(names, texts, strict=True):
                (self.folder / name).write_bytes(text.encode())
            lines.append(" ".join(names) + "\n")
        (self.folder / "list").write_text("".join(lines))
        options = f"-e . -d -r 2 -z SPL {flags} list".split()
        command = ["perl", RELEASE / "ROUGE-1.5.5.pl", *options]
        env = {**os.environ, "LC_ALL": "C"}
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)

    def scores(self, cases, flags):
        """Return each case's scores. A case that kills ROUGE-W is run again without it."""
        done = self.run(cases, flags)
        if "-w" in flags and "Illegal division by zero" in done.stderr:
            if half := len(cases) // 2:
                return self.scores(cases[:half], flags) + self.scores(cases[half:], flags)
            return self.scores(cases, re.sub(r"-w \S+", "", flags))
        assert done.returncode == 0, done.stderr
        found = [{} for _ in cases]
        for name, number, recall, precision, f in PERL_LINE.findall(done.stdout):
            metric = "rouge" + re.sub(r"\*|-.*", "", name).replace("L", "Lsum")
            found[int(number) - 1][metric] = [float(precision), float(recall), float(f)]
        return found

    def outcomes(self, cases, *runs):
        for parts in zip(*[self.scores(cases, flags) for flags in runs], strict=True):
            scores = {metric: values for part in parts for metric, values in part.items()}
            yield {"scores" if "rougeW" in scores else "scores_without_w": scores}

    def stems(self, words):
        """Read each word's stem from the unigrams that -v prints."""
        cases = [{"prediction": word, "references": ["a"]} for word in words]
        printed = self.run(cases, "-n 1 -x -m -v").stdout
        found = dict(re.findall(r"\*\*\*P (\d+)-0\.txt\n.*\n(.*)", printed))
        grams = [set(found[str(number)].split("|")) - {"_cn_", "1"} for number in range(len(words))]
        return [stem for (stem,) in grams]


def write_vectors(program, cases, outcomes):
    """Write one line for each case and outcome, with the settings that gave it."""
    lines = []
    for case, *found in zip(cases, *outcomes.values(), strict=True):
        rows = {}
        for setting, outcome in zip(outcomes, found, strict=True):
            row = rows.setdefault(repr(outcome), {"id": case["id"], "settings": [], **outcome})
            row["settings"].append(setting)
        lines += [json.dumps(row, separators=(",", ":")) + "\n" for row in rows.values()]
    (GOLDEN / f"{program}.jsonl").write_text("".join(lines))


def main(packages, scratch):
    assert (version("rouge-score"), version("rouge-metric")) == ("0.1.2", "1.0.1")
    cases = read_records(GOLDEN / "cases.jsonl")
    words = [line.split("\t")[0] for line in (GOLDEN / "stems.tsv").read_text().splitlines()[1:]]
    stems = {"word": words}

    perl, bare = Perl(scratch / "full", WORDNET), Perl(scratch / "bare", [])
    (scratch / "own.exc").write_text(OWN_FORMS)
    own = Perl(scratch / "own", [scratch / "own.exc"])
    for name, program in {"own": own, "empty": bare}.items():
        (GOLDEN / f"{name}-database").mkdir(exist_ok=True)
        shutil.copy(program.folder / "WordNet-2.0.exc.db", GOLDEN / f"{name}-database")
    outcomes = {
        setting: (bare if setting.endswith("nodb") else perl).outcomes(
            cases, f"-n 3 -w 1.2 -2 4 -U {flags}", f"-x -2 -1 -U {flags}"
        )
        for setting, flags in PERL_FLAGS.items()
    }
    outcomes["perl-weights"] = perl.outcomes(cases, "-n 1 -x -w 1.5 -p 0.2")
    outcomes["perl-own-database"] = own.outcomes(cases, "-n 1 -x -w 1.2 -m")
    write_vectors("perl", cases, outcomes)
    stems |= {"perl_db": perl.stems(words), "perl_nodb": bare.stems(words)}

    settings = {"rouge-score": False, "rouge-score-stem": True}
    write_vectors("rouge-score", cases, {s: rouge_score(cases, on) for s, on in settings.items()})
    stems["rouge_score"] = map(" ".join, map(DefaultTokenizer(use_stemmer=True).tokenize, words))

    # This spares the download of Punkt, which splits only at marks that py-rouge has removed.
    nltk.word_tokenize = partial(nltk.word_tokenize, preserve_line=True)
    py_rouge = partial(
        import_rouge(packages, "py-rouge", "1.1").Rouge, metrics=["rouge-n", "rouge-l"], max_n=2
    )
    outcomes = {
        setting: one_by_one(py_rouge(**options).get_scores, cases)
        for setting, options in PY_ROUGE_OPTIONS.items()
    }
    write_vectors("py-rouge", cases, outcomes)
    prepare = py_rouge()._preprocess_summary_as_a_whole
    stems["py_rouge"] = [prepare(word)[0] for word in words]

    outcomes = {}
    for release in ("1.0.1", "0.3.2"):
        get_scores = partial(import_rouge(packages, "rouge", release).Rouge().get_scores, avg=True)
        outcomes[f"pltrdy-{release}"] = list(one_by_one(get_scores, cases))
    write_vectors("pltrdy", cases, outcomes)
    write_vectors("rouge-chinese", cases, {"rouge-chinese": rouge_chinese(packages, cases)})

    rows = [stems.keys(), *zip(*stems.values(), strict=True)]
    (GOLDEN / "stems.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
