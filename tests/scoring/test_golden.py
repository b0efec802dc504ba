"""Each profile against the output of the program itself."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

import rouge_lab as rl
from rouge_lab.text.steps.published import porter_stem
from tests.shared_data import ROOT, read_corpus, read_records

pytestmark = pytest.mark.filterwarnings("ignore::rouge_lab.RougeWarning")

COMMITTED = ROOT / "tests/golden"
MEASURES = ["precision", "recall", "f"]
WEIGHTED = {"metrics": ["rouge-n", "rouge-l", "rouge-w"], "weight_factor": 1.2}
SETTINGS = {
    "rouge-score": rl.profiles.rouge_score(),
    "rouge-score-stem": rl.profiles.rouge_score(use_stemmer=True),
    "perl": rl.profiles.perl(),
    "perl-stem": rl.profiles.perl("-m"),
    "perl-stem-nodb": rl.profiles.perl("-m", wordnet=False),
    "perl-stem-stop": rl.profiles.perl("-m -s"),
    "perl-best": rl.profiles.perl("-m -f B"),
    "perl-100words": rl.profiles.perl("-m -l 100"),
    "perl-665bytes": rl.profiles.perl("-m -b 665"),
    "py-rouge": rl.profiles.py_rouge(),
    "py-rouge-nolimit": rl.profiles.py_rouge(limit_length=False),
    "pltrdy-1.0.1": rl.profiles.pltrdy(),
    "pltrdy-0.3.2": rl.profiles.pltrdy("0.3.2"),
}
ONLY_COMMITTED = {
    "perl-weights": rl.profiles.perl("-w 1.5 -p 0.2"),
    "perl-own-database": rl.profiles.perl(["-m", "-e", COMMITTED / "own-database"]),
    "py-rouge-dialogue": rl.profiles.py_rouge(
        **WEIGHTED, length_limit=100, length_limit_type="words"
    ),
    "py-rouge-best": rl.profiles.py_rouge(**WEIGHTED, apply_avg=False, apply_best=True, alpha=0.2),
    "py-rouge-unstemmed": rl.profiles.py_rouge(stemming=False, max_n=3, length_limit=20),
    "rouge-chinese": rl.profiles.rouge_chinese(),
}
SETTINGS |= ONLY_COMMITTED
each_setting = pytest.mark.parametrize(
    ("folder", "setting"),
    [("committed", setting) for setting in SETTINGS]
    + [("shared", setting) for setting in SETTINGS if setting not in ONLY_COMMITTED],
    indirect=["folder"],
)
both_paths = pytest.mark.parametrize("compiled", [False, True], ids=["plain", "compiled"])


def columns(metrics):
    return [f"{metric}_{measure}" for metric in metrics for measure in MEASURES]


@pytest.fixture
def folder(request):
    """Return the committed vectors' folder, or that of the larger set made from the corpora."""
    if request.param == "committed":
        return COMMITTED
    return request.getfixturevalue("shared") / "golden"


def outcomes(folder, setting):
    """Return what the program gave for each case. The committed files merge equal outcomes."""
    if folder != COMMITTED:
        return read_records(folder / f"{setting}.jsonl")
    programs = ["rouge-score", "perl", "py-rouge", "pltrdy", "rouge-chinese"]
    [program] = filter(setting.startswith, programs)
    return [row for row in read_records(folder / f"{program}.jsonl") if setting in row["settings"]]


def vectors(folder, setting):
    """Return the cases that have scores, the metrics, and the scores. W is NaN where Perl died."""
    cases = pd.DataFrame(read_records(folder / "cases.jsonl")).set_index("id")
    rows = outcomes(folder, setting)
    assert [row["id"] for row in rows] == cases.index.tolist()
    scores = {
        row["id"]: s for row in rows if (s := row.get("scores") or row.get("scores_without_w"))
    }
    metrics = list(rows[0]["scores"])
    expected = [[v for m in metrics for v in s.get(m, [np.nan] * 3)] for s in scores.values()]
    assert len(scores) > len(cases) / 2
    expected = pd.DataFrame(expected, list(scores), columns(metrics), dtype=float)
    return cases.loc[list(scores)], metrics, expected


def assert_same(found, expected, setting):
    """Compare to the last bit, since that is where two ways to compute F differ."""
    # rouge 0.3.2 squares beta with the C library's pow, whose last bit is not always right.
    # Weighted py-rouge takes its roots with it.
    tolerance = 1e-15 if setting in ("pltrdy-0.3.2", "py-rouge-dialogue", "py-rouge-best") else 0
    same = np.isclose(found, expected, rtol=0, atol=tolerance, equal_nan=True)
    wrong = expected.index[~same.all(axis=1)].tolist()
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, err_msg=f"Cases: {wrong}")


@both_paths
@each_setting
def test_frames_match_the_vectors(folder, setting, compiled):
    cases, metrics, expected = vectors(folder, setting)
    scored = cases.rouge.score(
        reference="references", scorer=SETTINGS[setting], metrics=metrics, compiled=compiled
    )
    assert_same(scored[expected.columns], expected, setting)


@each_setting
def test_single_pairs_match_the_vectors(folder, setting):
    cases, metrics, expected = vectors(folder, setting)
    scorer = rl.Scorer.from_signature(SETTINGS[setting].signature, metrics=metrics)
    found = []
    for case in cases.itertuples():
        reference = case.references[0] if len(case.references) == 1 else case.references
        scores = scorer.score(prediction=case.prediction, reference=reference)
        found.append(np.ravel(list(scores.values())))
    assert_same(found, expected, setting)


@pytest.mark.parametrize("folder", ["committed", "shared"], indirect=True)
@pytest.mark.parametrize(
    ("column", "setting"),
    [
        ("perl_db", "perl-stem"),
        ("perl_nodb", "perl-stem-nodb"),
        ("rouge_score", "rouge-score-stem"),
        ("py_rouge", "py-rouge"),
    ],
)
def test_every_stem(folder, column, setting):
    stems = pd.read_csv(folder / "stems.tsv", sep="\t", dtype=str, keep_default_na=False)
    tokenize = SETTINGS[setting].pipeline.tokenize
    assert [" ".join(tokenize(word)) for word in stems.word] == stems[column].tolist()


ENDINGS = """ational tional enci anci izer bli abli alli entli eli ousli ization ation ator alism
    iveness fulness ousness aliti iviti biliti fulli logi icate ative alize iciti ical ful ness al
    ance ence er ic able ible ant ement ment ent ion sion tion ou ism ate iti ous ive ize e ll s ss
    sses ies ied eed ed ing y ly yy at bl iz""".split()


@pytest.mark.parametrize(
    ("variant", "mode"), [("nltk", "NLTK_EXTENSIONS"), ("1980", "ORIGINAL_ALGORITHM")]
)
def test_porter_equals_nltk_on_made_up_words(variant, mode):
    rng = np.random.default_rng(0)
    words = {
        "".join(
            [
                *rng.choice(list("aeyybtlsw1"), rng.integers(6)),
                *rng.choice(ENDINGS, rng.integers(3)),
            ]
        )
        for _ in range(30_000)
    }
    words = sorted(word for word in words if len(word) > 3)
    assert [porter_stem(word, variant) for word in words] == list(
        map(PorterStemmer(mode).stem, words)
    )


def rouge_score_itself(frame, metrics, stem):
    scorer = RougeScorer(metrics, use_stemmer=stem)
    results = map(scorer.score, frame.reference, frame.prediction)
    return [[value for metric in metrics for value in result[metric]] for result in results]


@pytest.mark.parametrize("stem", [False, True])
def test_all_of_realsumm_equals_rouge_score(realsumm, stem):
    metrics = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
    scored = realsumm.rouge.score(
        scorer=rl.profiles.rouge_score(stem), metrics=metrics, compiled=True
    )
    expected = rouge_score_itself(realsumm, metrics, stem)
    np.testing.assert_allclose(scored[columns(metrics)], expected, rtol=0, atol=1e-12)


fragment = st.sampled_from(
    ["cats", "Cat", "running", "runs", "a", "7", " ", " ", "\n", ".", "K", "İ"]
)
text = st.lists(fragment | st.text(max_size=3), max_size=25).map("".join)


@both_paths
@given(pairs=st.lists(st.tuples(text, text), min_size=1, max_size=5), stem=st.booleans())
def test_generated_text_equals_rouge_score(pairs, stem, compiled):
    frame = pd.DataFrame(pairs, columns=["prediction", "reference"])
    metrics = ["rouge1", "rouge2", "rouge3", "rougeL", "rougeLsum"]
    scored = frame.rouge.score(
        scorer=rl.profiles.rouge_score(stem), metrics=metrics, compiled=compiled
    )
    expected = rouge_score_itself(frame, metrics, stem)
    np.testing.assert_allclose(scored[columns(metrics)], expected, rtol=0, atol=1e-12)


def test_published_pegasus_scores(corpora):
    outputs = read_corpus("billsum/outputs.jsonl").query("system == 'pegasus-billsum'")
    published = read_records(corpora / "billsum/pegasus_published_scores.jsonl")
    metrics = ["rouge1", "rouge2", "rougeL"]
    expected = [[v for metric in metrics for v in row[metric].values()] for row in published]
    scored = outputs.sort_values("doc_id").rouge.score(scorer="rouge-score-stem")
    assert len(scored) == 200
    np.testing.assert_allclose(scored[columns(metrics)], expected, rtol=0, atol=1e-12)
