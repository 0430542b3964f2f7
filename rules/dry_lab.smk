"""The dry lab, which scores the libraries of both methods, and its comparison with the bench.

Input: the library and the probes of each run: NAME for the paper's method, NAME/default for the default.
Output: predictions, summaries and the tables behind the figures, in the run's folder.
"""

PAPER_RUNS = [name for name, row in DATASETS.items() if "paper" in CLASSIFIER["methods"] and holds_images(row["train"])]
DEFAULT_RUNS = [f"{name}/default" for name in DATASETS if "default" in CLASSIFIER["methods"]]
RUNS = PAPER_RUNS + DEFAULT_RUNS
TRIAL = {
    "library": "results/classifier/datasets/{run}/library.tsv",
    "probes": "results/classifier/datasets/{run}/probes.tsv",
    "features": expand(
        "results/classifier/datasets/{run}/{role}.safetensors", role=["library", "probes"], allow_missing=True
    ),
    "model": branch(
        lambda wildcards: wildcards.run in DEFAULT_RUNS, "results/classifier/datasets/{run}/model.json", []
    ),
}


rule classifier_dry_lab:
    """One shard of the probes against the library, by the engine and never by the predictor."""
    input:
        **TRIAL,
    output:
        predictions="results/classifier/datasets/{run}/dry_lab/{shard}-of-{shards}.tsv",
    log:
        "logs/classifier/{run}/dry_lab/{shard}-of-{shards}.log",
    conda:
        ENGINE_ENV
    threads: config["threads"]
    resources:
        mem_mb=growing(3000, per_mb=20),
        runtime=growing(480, per_mb=2),
    params:
        engine=ENGINE,
    script:
        "../scripts/classifier_dry_lab.py"


rule classifier_evaluate:
    """Accuracy, also of smaller libraries, and how well binding finds neighbours."""
    input:
        **TRIAL,
        shards=shards("results/classifier/datasets/{run}/dry_lab", CLASSIFIER["dry_lab_shards"]),
    output:
        predictions="results/classifier/datasets/{run}/predictions.tsv",
        summary="results/classifier/datasets/{run}/summary.tsv",
        curve="results/classifier/datasets/{run}/curve.tsv",
    log:
        "logs/classifier/{run}/evaluate.log",
    conda:
        ENGINE_ENV
    threads: config["threads"]
    resources:
        mem_mb=growing(3000, per_mb=20),
        runtime=growing(240, per_mb=1),
    params:
        engine=ENGINE,
        names=run_names,
    script:
        "../scripts/classifier_evaluate.py"


rule classifier_views:
    """The tables behind the paper's Figs. 2 to 4."""
    input:
        **TRIAL,
        train=cell(DATASETS, "run", "train"),
        test=cell(DATASETS, "run", "test"),
        predictions=rules.classifier_evaluate.output.predictions,
    output:
        projection="results/classifier/datasets/{run}/views/projection.tsv",
        distances="results/classifier/datasets/{run}/views/distances.tsv",
        gallery="results/classifier/datasets/{run}/views/gallery.tsv",
        small="results/classifier/datasets/{run}/views/small.tsv",
        figures="results/classifier/datasets/{run}/views/figures.tsv",
    log:
        "logs/classifier/{run}/views.log",
    conda:
        ENGINE_ENV
    threads: config["threads"]
    resources:
        mem_mb=growing(3000, per_mb=20),
        runtime=growing(60, per_mb=0.1),
    params:
        engine=ENGINE,
        names=run_names,
        plotted=CLASSIFIER["plotted"],
        seed=SEED,
    script:
        "../scripts/classifier_views.py"


rule classifier_plate:
    """Readings from the bench, less their blanks, beside the predicted signals."""
    input:
        predictions=rules.classifier_evaluate.output.predictions,
        readings=cell(DATASETS, "run", "plate"),
    output:
        wells="results/classifier/datasets/{run}/plate.tsv",
        agreement="results/classifier/datasets/{run}/plate_agreement.tsv",
    log:
        "logs/classifier/{run}/plate.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
    script:
        "../scripts/classifier_plate.py"


# A plate is of the default's library, unless only the paper's method runs.
PLATE_RUNS = [run for run in DEFAULT_RUNS or PAPER_RUNS if "plate" in DATASETS[run.partition("/")[0]]]
CLASSIFIER_TABLES = if_any(
    RUNS,
    classifiers=gathered("classifier/summary", expand(rules.classifier_evaluate.output.summary, run=RUNS)),
    classifier_figures=gathered("classifier/figures", expand(rules.classifier_views.output.figures, run=RUNS)),
    classifier_runs=[
        *expand(rules.classifier_evaluate.output + rules.classifier_views.output, run=RUNS),
        *expand(rules.classifier_plate.output, run=PLATE_RUNS),
        *expand(rules.classifier_predictor.output.check, dataset=PAPER_RUNS, round=1),
        *expand(rules.classifier_design.output.tubes, dataset=[run.partition("/")[0] for run in DEFAULT_RUNS]),
    ],
) | if_any(
    PAPER_RUNS,
    predictors=gathered("classifier/predictors", expand(rules.classifier_predictor_error.output, dataset=PAPER_RUNS)),
)
