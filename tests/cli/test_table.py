import pytest


def test_the_command_prints_the_librarys_table(run, run_json, sample):
    scored, line = sample.rouge.score(), "table sample.csv --score rouge2_f --resamples 200"
    options = {"score": "rouge2_f", "resamples": 200}
    table = scored.rouge.table(**options)
    assert run(f"{line} --format latex").stdout == table.to_latex() + "\n"
    means = [cell["mean"] for cell in run_json(line)["cells"]]
    assert means == pytest.approx(table.cells["mean"].tolist())
    plain = scored.rouge.table(columns=[], percent=False, intervals=False, decimals=2, **options)
    printed = run(f"{line} --pooled --fractions --no-intervals --decimals 2 --format markdown")
    assert printed.stdout == plain.to_markdown() + "\n"


def test_mistakes_name_the_flag(run, sample):
    assert "--rows" in run("table sample.csv --rows model", status=2).stderr
    assert "--rows and --columns" in run("table sample.csv --columns system", status=2).stderr
    assert "contradict" in run("table sample.csv --pooled --columns domain", status=2).stderr
