"""How far the programs' numbers lie apart on the real corpora: mean F in percent."""

import warnings

import rouge_lab as rl
from tests.shared_data import CORPORA


def corpora():
    load = rl.datasets.load
    bills = load("billsum", path=CORPORA / "billsum", outputs=True).query(
        "system == 'pegasus-billsum'"
    )
    cards = load("debatesum", path=CORPORA / "debatesum")
    return {
        "news": load("realsumm", path=CORPORA / "realsumm"),
        "legislation": bills.assign(prediction=bills["prediction"].str.replace("<n>", "\n")),
        "debate": cards.assign(prediction=cards["source"]),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", rl.RougeWarning)
    for domain, frame in corpora().items():
        table = frame.rouge.compare_scorers().set_index("scorer")
        print(
            domain,
            (100 * table.filter(like="_f")).round(2).join(table[["n", "truncated"]]),
            sep="\n",
        )
