"""The options that say how to score."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

from typer import Option

from rouge_lab.cli.inputs import column_option
from rouge_lab.errors import RougeError
from rouge_lab.scoring.options import resolve_scorer
from rouge_lab.scoring.profiles import PROFILES, perl
from rouge_lab.text import SentenceMarkers


@dataclass(frozen=True)
class Scoring:
    """The library's scoring options, as far as a shell can spell them."""

    metrics: Annotated[
        list[str] | None,
        Option(
            "--metrics",
            "--metric",
            metavar="NAMES",
            help="Comma-separated: rouge1 to rouge9, rougeL, rougeLsum, rougeW, rougeS, rougeSU, "
            "rougeS4, rougeSU4.  [default: rouge1,rouge2,rougeL]",
        ),
    ] = None
    language: Annotated[
        str | None, Option(metavar="CODE", help="The language of the texts, such as de.")
    ] = None
    language_column: Annotated[str | None, column_option("The language of each row.")] = None
    stem: Annotated[bool, Option("--stem", help="Reduce words to their stems.")] = False
    lemmatize: Annotated[bool, Option("--lemmatize", help="Reduce words to their lemmas.")] = False
    compounds: Annotated[bool, Option("--compounds", help="Split compound words.")] = False
    stopwords: Annotated[bool, Option("--stopwords", help="Drop stop words.")] = False
    markers: Annotated[
        bool, Option("--markers", help="Read <n>, <t> and <q> as sentence ends, not as words.")
    ] = False
    scorer: Annotated[
        str | None,
        Option(
            "--scorer",
            "--profile",
            metavar="NAME",
            help=f"A signature, or a profile: {', '.join(PROFILES)}.",
        ),
    ] = None
    perl: Annotated[
        str | None, Option(metavar="FLAGS", help='Score as ROUGE-1.5.5 does with "-m -l 100", say.')
    ] = None
    beta: Annotated[
        float | None, Option(help="How many times recall outweighs precision in F.  [default: 1]")
    ] = None
    weight: Annotated[float | None, Option(help="The weight of ROUGE-W.  [default: 1.2]")] = None
    distinct: Annotated[bool, Option("--distinct", help="Count each n-gram once.")] = False
    combine: Annotated[
        str | None,
        Option(
            metavar="RULE",
            help="For several references: best_f, best_recall, pooled or mean.  [default: best_f]",
        ),
    ] = None
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="The longest text to accept, in tokens.")
    ] = None
    skip_missing: Annotated[
        bool, Option("--skip-missing", help="Leave out a step that a language lacks.")
    ] = False

    @property
    def options(self) -> dict[str, Any]:
        """The options that were given, as the library takes them."""
        given = {
            name: value
            for name, value in asdict(self).items()
            if value is not None and value is not False
        }
        if self.metrics:
            given["metrics"] = ",".join(self.metrics).replace(",", " ").split()
        if self.perl is not None:
            if self.scorer is not None:
                raise RougeError("--perl and --scorer each choose the scorer. Give only one.")
            given["scorer"] = perl(given.pop("perl"))
        given.pop("markers", None)
        # Resolved here, so that a mistake is reported before any file is read.
        per_row = "language_column" in given
        scorer = resolve_scorer({"metrics": given.get("metrics")} if per_row else given)
        if not self.markers:
            return given
        if per_row:
            raise RougeError("--markers needs one language for all rows: use --language.")
        kept: dict[str, Any] = {
            name: given[name] for name in ("metrics", "max_tokens") if name in given
        }
        return {**kept, "scorer": replace(scorer, pipeline=scorer.pipeline.add(SentenceMarkers()))}
