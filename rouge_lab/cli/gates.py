"""``rouge-lab calibrate`` and ``rouge-lab check``: fit a gate, and apply it."""

import math
from typing import Annotated, Any

import numpy as np
import pandas as pd
from typer import Exit, Option

from rouge_lab.analysis import Calibration
from rouge_lab.analysis.calibration import labelled
from rouge_lab.analysis.calibration.chance import calibrate_chance
from rouge_lab.analysis.sample.columns import at_least
from rouge_lab.analysis.sample.groups import Groups
from rouge_lab.analysis.sample.sample import Sample, languages_of, likeness
from rouge_lab.cli.command import GATE_FAILED, Format, FormatOption, emit, emit_json, tell
from rouge_lab.cli.inputs import ByOption, Input, column_option
from rouge_lab.cli.scoring import Resampling, Scoring, load_table, with_scores
from rouge_lab.errors import RougeError, plural, warn
from rouge_lab.schema import SIGNATURE
from rouge_lab.tables.writer import output_suffix, write_table
from rouge_lab.text.language.table import find_language


def calibrate(
    source: Input,
    scoring: Scoring,
    resampling: Resampling,
    label: Annotated[str | None, column_option("Whether each row is good, or its rating.")] = None,
    cut: Annotated[float | None, Option(help="For ratings: the lowest that is good.")] = None,
    criterion: Annotated[
        str | None,
        Option(metavar="NAME", help="What to maximize: youden or f1.  [default: youden]"),
    ] = None,
    cost_ratio: Annotated[
        float | None, Option(help="Instead: the cost of passing a bad row over failing a good one.")
    ] = None,
    min_precision: Annotated[float | None, Option(help="Instead: the precision to reach.")] = None,
    min_recall: Annotated[float | None, Option(help="Instead: the recall to reach.")] = None,
    folds: Annotated[
        int | None, Option(metavar="N", help="Folds of the held-out test.  [default: 5]")
    ] = None,
    chance: Annotated[
        bool, Option("--chance", help='Without labels: fit a floor for "on topic".')
    ] = False,
    false_accept: Annotated[
        float | None,
        Option(metavar="SHARE", help="How many mismatched pairs may pass it.  [default: 0.05]"),
    ] = None,
    score: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The score, such as rouge1_recall. Repeat to let labels pick."),
    ] = None,
    by: ByOption = None,
    output: Annotated[
        str | None, Option(metavar="FILE", help="Save the thresholds as JSON, for check.")
    ] = None,
    format: FormatOption = Format.text,
) -> None:
    """Fit the score at which a row should pass, from labels or from chance.

    FILE may be scored or not.

    Example:
      rouge-lab calibrate rated.csv --label good --by domain --output gate.json
      rouge-lab calibrate results.csv --chance --score rouge1_f --by domain
    """
    options = scoring.options
    for_labels = _given(
        label=label,
        cut=cut,
        criterion=criterion,
        cost_ratio=cost_ratio,
        min_precision=min_precision,
        min_recall=min_recall,
        folds=folds,
    )
    for_chance = _given(false_accept=false_accept)
    without_labels = chance or bool(for_chance)
    if without_labels and for_labels:
        raise RougeError(f"A chance floor uses no labels, so leave out {next(iter(for_labels))}=.")
    if not without_labels and label is None:
        raise RougeError("Name the labels with --label COLUMN, or do without them with --chance.")
    source.protect(output)
    frame = load_table(
        source, scoring, {"--label": label, "--by": by, "--doc-id": resampling.doc_id}
    )
    if without_labels:
        source.require_texts(list(frame.columns))
        if score and len(score) > 1:
            raise RougeError("A chance floor is for one score. Give --score once.")
        if options.pop("markers", False):  # No Python option, so it goes in by the signature.
            frame, options = with_scores(frame, source, scoring.options, score or ()), {}
        rest = {**for_chance, **source.text_options, **resampling.options, **options}
        gate = calibrate_chance(frame, score=score[0] if score else None, by=by, **rest)
    else:
        scored = with_scores(frame, source, options, score or ())
        rest = {**for_labels, **resampling.options}
        gate = labelled.calibrate(scored, score=score, by=by, **rest)
    if unusable := int((~gate.table["usable"]).sum()):
        warn(f"Not usable: {unusable} of {len(gate.table)} thresholds. check will refuse those.")
    if output is not None:
        gate.save(output)
        tell(f"Saved {output}.")
    if format is Format.json:
        signature = "\n".join(gate.signatures) or None
        emit_json({"signature": signature, "fitted": dict(gate.fitted), "thresholds": gate.table})
    else:
        emit(repr(gate))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def check(
    source: Input,
    scoring: Scoring,
    calibration: Annotated[
        str | None, Option(metavar="FILE", help="The thresholds that calibrate saved.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="Instead, one lowest passing score for all rows.")
    ] = None,
    score: Annotated[
        str | None, Option(metavar="NAME", help="What --threshold applies to, such as rouge1_f.")
    ] = None,
    min_pass_rate: Annotated[
        float, Option(metavar="SHARE", help="The share of rows that must pass.")
    ] = 1.0,
    unseen: Annotated[
        str, Option(metavar="RULE", help="For a group with no threshold: raise, pooled or missing.")
    ] = "raise",
    allow_other_settings: Annotated[
        bool, Option("--allow-other-settings", help="Accept scores that were made another way.")
    ] = False,
    allow_unusable: Annotated[
        bool, Option("--allow-unusable", help="Apply thresholds that are marked unusable.")
    ] = False,
    allow_newer: Annotated[
        bool, Option("--allow-newer", help="Read a calibration that a later release saved.")
    ] = False,
    output: Annotated[
        str | None, Option(metavar="FILE", help="Write the scored rows with the column passed.")
    ] = None,
    format: FormatOption = Format.text,
) -> None:
    """Exit with 1 if too few rows reach their threshold.

    A gate for CI: it exits with 0 if enough rows pass, and with 2 on bad input. A FILE without
    scores is scored as the calibration's rows were.

    Example:
      rouge-lab check nightly.csv --calibration gate.json --min-pass-rate 0.9
    """
    options = scoring.options
    if not 0 <= min_pass_rate <= 1:
        raise RougeError(f"--min-pass-rate is a share from 0 to 1, not {min_pass_rate:g}.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise RougeError(f"--threshold is a score from 0 to 1, not {threshold:g}.")
    if output is not None:
        output_suffix(output)
    by: tuple[str, ...] = ()
    if calibration is not None and threshold is None and score is None:
        source.protect(output, calibration)
        gate = Calibration.load(calibration, allow_newer=allow_newer)
        by = gate.by
        frame = load_table(source, scoring, {"the calibration": by})
        judged = gate.apply(
            _scored_like(gate, frame, source, options),
            unseen=unseen,  # type: ignore[arg-type]
            allow_other_settings=allow_other_settings,
            allow_unusable=allow_unusable,
        )
    elif calibration is None and threshold is not None and score is not None:
        if unseen != "raise" or allow_other_settings or allow_unusable or allow_newer:
            raise RougeError("--unseen and the --allow options need --calibration.")
        source.protect(output)
        scored = with_scores(load_table(source, scoring, {}), source, options, [score])
        judged = _apply_threshold(scored, score, threshold)
    else:
        raise RougeError("Give either --calibration FILE, or both --score and --threshold.")
    result = _verdict(judged, by, min_pass_rate)
    if output is not None:
        write_table(judged, output)
    if format is Format.json:
        emit_json(result)
    else:
        emit(_describe(result))
    if not result["ok"]:
        raise Exit(GATE_FAILED)


def _scored_like(
    gate: Calibration, frame: pd.DataFrame, source: Input, options: dict[str, Any]
) -> pd.DataFrame:
    """Score a frame with the calibration's settings, unless it or the user has other ones."""
    wanted = sorted({name for part in (gate.table, gate.pooled) for name in part.get("score", ())})
    has_settings = SIGNATURE in frame or options.keys() - {"metrics", "max_tokens"}
    if gate.signatures and not (has_settings or set(wanted) <= set(frame.columns)):
        frame = frame.assign(**{SIGNATURE: _signature_of_each_row(gate, frame)})
    return with_scores(frame, source, options, wanted)


def _signature_of_each_row(gate: Calibration, frame: pd.DataFrame) -> Any:
    by_language = {likeness(one).language: one for one in gate.signatures}
    if len(by_language) == 1:
        return gate.signatures[0]
    if "language" in frame:
        codes = map(find_language, frame["language"])
        # A signature with no language serves every language that changes no step.
        signatures = [by_language.get(code, by_language.get(None)) for code in codes]
        if all(signatures):
            return signatures
    raise RougeError(
        f"The calibration is for the languages {', '.join(languages_of(gate.signatures))}. Give "
        "each row one of them in a column 'language', or give the scoring options that it was "
        "made with."
    )


def _apply_threshold(scored: pd.DataFrame, score: str, threshold: float) -> pd.DataFrame:
    unscored = np.isnan(Sample.of(scored, score=score).scores[:, 0])
    return scored.assign(
        passed=pd.arrays.BooleanArray(at_least(scored, score, threshold), unscored)
    )


def _verdict(judged: pd.DataFrame, by: tuple[str, ...], required: float) -> dict[str, Any]:
    result = _counts(judged["passed"])
    if result["left_out"] == result["rows"]:
        raise RougeError("No row could be checked: each lacks a score or a threshold.")
    groups = Groups.of(judged, by)
    signatures = judged[SIGNATURE].dropna().unique() if SIGNATURE in judged else []
    return {
        "signature": "\n".join(sorted(map(str, signatures))) or None,
        "ok": result["pass_rate"] >= required,
        "min_pass_rate": required,
        **result,
        "groups": [
            {"group": dict(zip(by, groups.keys[group], strict=True))}
            | _counts(judged["passed"].iloc[rows])
            for group, rows in (groups if by else ())
        ],
    }


def _counts(passed: "pd.Series[bool]") -> dict[str, Any]:
    checked, good = int(passed.count()), int(passed.sum())
    rate = good / checked if checked else math.nan
    return {
        "rows": len(passed),
        "left_out": len(passed) - checked,
        "passed": good,
        "pass_rate": rate,
    }


def _describe(result: dict[str, Any]) -> str:
    checked = plural(result["rows"] - result["left_out"], "row")
    lines = [
        f"{'PASS' if result['ok'] else 'FAIL'}: {result['passed']:,} of {checked} passed "
        f"({result['pass_rate']:.2%}), and {100 * result['min_pass_rate']:g}% must."
    ]
    if result["left_out"]:
        lines.append(f"Left out for want of a score or a threshold: {result['left_out']:,}.")
    if result["groups"]:
        counts = pd.DataFrame(result["groups"])
        table = pd.concat([pd.DataFrame(counts.pop("group").tolist()), counts], axis=1)
        lines += ["", table.to_string(index=False, float_format="{:.4f}".format)]
    return "\n".join(lines)
