import pandas as pd
import pytest

from dnaloom.report.claims import NOT_RUN, judge, read_claims


def claim(root, text):
    return [entry for entry in read_claims(root / "resources/claims.yaml") if entry.claim == text]


@pytest.mark.parametrize(
    ("dataset", "instances", "accuracy", "verdict"),
    [
        ("mnist", 60000, 0.945, "reproduced"),
        ("mnist", 60000, 0.99, "exceeded"),
        ("mnist", 60000, 0.90, "not reproduced"),
        ("mnist", 100, 0.99, NOT_RUN),
        ("other", 60000, 0.99, NOT_RUN),
    ],
)
def test_a_verdict_needs_the_papers_data_and_size(root, dataset, instances, accuracy, verdict):
    table = pd.DataFrame(
        [{"dataset": dataset, "instances": instances, "queries": 1000, "accuracy": accuracy, "engine": "e"}]
    )
    [row] = judge(claim(root, "Dry-lab accuracy on MNIST"), {"classifiers": table.assign(method="paper")}).itertuples()
    assert (row.verdict, row.ours) == (verdict, f"{accuracy:.1%} ({dataset})")


def test_without_results_nothing_has_a_verdict(root):
    assert set(judge(read_claims(root / "resources/claims.yaml"), {})["verdict"]) == {NOT_RUN}


@pytest.mark.parametrize(("ours", "verdict"), [(0.01, "exceeded"), (0.3, "not reproduced")])
def test_lower_can_be_better(root, ours, verdict):
    assert claim(root, "Mean yield with other classes")[0].verdict({"other_yield": ours}, 0.1) == verdict


def test_folds_are_averaged_and_species_that_did_not_run_are_listed(root):
    table = pd.DataFrame({"auc": [0.95, 0.96, 0.97, 0.98, 0.99], "sample": "D.melanogaster", "layers": 12, "epochs": 8})
    rows = judge(
        claim(root, "AUC of BERT on 164 features"), {"metrics": table.assign(model="bert164", test="untouched")}
    )
    assert rows["verdict"].tolist() == ["reproduced", NOT_RUN]
    assert rows["paper"].tolist() == ["0.970 (D.melanogaster)", "0.900 (A.thaliana), 0.900 (Xoc_BLS256)"]


@pytest.mark.parametrize(
    "flaw", [{}, {"hairpins_against_scrambled_se": 0.03}, {"hairpins_change": 0}, {"rows_failed": 0.5}]
)
def test_fewer_hairpins_count_only_against_both_controls_and_without_loss(root, flaw):
    row = {"variant": "full", "repeats": 3, "rows_failed": 0}
    for column in ("hairpins_against_scrambled", "hairpins_change"):
        row |= {column: -0.05, f"{column}_se": 0.01}
    tables = {"ablations": pd.DataFrame([row | flaw])}
    [judged] = judge(claim(root, "The biological losses leave fewer hairpins"), tables).itertuples()
    assert (judged.paper, judged.verdict) == ("fewer", "not reproduced" if flaw else "reproduced")
