"""The options that say how to score."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from typer import Option

from rouge_lab.cli.inputs import column_option
from rouge_lab.errors import RougeError
from rouge_lab.scoring.options import options_among, resolve_scorer
from rouge_lab.scoring.profiles import PROFILES, perl


def _switch(name: str, help: str) -> object:
    """Declare an option that can also be turned off, for a file that was scored with it."""
    return Option(f"--{name}/--no-{name}", help=help, show_default=False)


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
        str | None,
        Option(
            metavar="CODE",
            help="The language of the texts, such as de.  [default: the column language]",
        ),
    ] = None
    language_column: Annotated[str | None, column_option("The language of each row.")] = None
    stem: Annotated[bool | None, _switch("stem", "Reduce words to their stems.")] = None
    lemmatize: Annotated[bool | None, _switch("lemmatize", "Reduce words to their lemmas.")] = None
    compounds: Annotated[bool | None, _switch("compounds", "Split compound words.")] = None
    stopwords: Annotated[bool | None, _switch("stopwords", "Drop stop words.")] = None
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
    distinct: Annotated[bool | None, _switch("distinct", "Count each n-gram once.")] = None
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
        given = asdict(self) | {"skip_missing": self.skip_missing or None}
        given["metrics"] = (
            ",".join(self.metrics).replace(",", " ").split() if self.metrics else None
        )
        if self.perl is not None:
            if self.scorer is not None:
                raise RougeError("--perl and --scorer each choose the scorer. Give only one.")
            given["scorer"] = perl(self.perl)
        options = options_among(given)
        # A mistake is reported before any file is read. German has every step.
        resolve_scorer(options, language="de")
        return {**options, "markers": True} if self.markers else options
