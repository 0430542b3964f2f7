"""The default classifier: a backbone, a library designed for the tube, and probes.

Input: the data sets of the classifier sheet. Output: results/classifier/datasets/NAME/default/, which is a model
for `dnaloom classifier predict` too.
"""

CLASSIFIER = config["classifier"]
# One engine labels the pairs and runs the dry lab. For `auto`, a data set counts as ten classes.
DRY_LAB_PAIRS = 100 * (CLASSIFIER["instances_per_class"] or 6000) * (CLASSIFIER["queries_per_class"] or 1000)
LABELLED_PAIRS = CLASSIFIER["pairs"]["drawn"] + CLASSIFIER["encoded_pairs"]["drawn"]
ENGINE = {
    "name": settle(THERMO["engine"], DRY_LAB_PAIRS + 2 * LABELLED_PAIRS, 59),
    "conditions": THERMO["conditions"],
    "refine": THERMO["refine"],
}
EXAMPLES = {"train": cell(DATASETS, "dataset", "train"), "test": cell(DATASETS, "dataset", "test")}


rule classifier_default_backbone:
    """A convolutional network for images, or kernel ridge regression for a table."""
    input:
        **EXAMPLES,
    output:
        backbone="results/classifier/datasets/{dataset}/default/backbone.safetensors",
    log:
        "logs/classifier/{dataset}/default/backbone.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(3000, per_mb=20),
        runtime=growing(60, per_mb=0.5),
        gpu=GPU,
    params:
        epochs=lambda wildcards: int(float(DATASETS[wildcards.dataset].get("epochs", 0))) or None,
        seed=SEED,
    script:
        "../scripts/classifier_default_backbone.py"


rule classifier_design:
    """The encoder, the library, its concentrations, and the sheets for the bench."""
    input:
        **EXAMPLES,
        backbone=rules.classifier_default_backbone.output.backbone,
    output:
        model="results/classifier/datasets/{dataset}/default/model.json",
        encoder="results/classifier/datasets/{dataset}/default/encoder.safetensors",
        library="results/classifier/datasets/{dataset}/default/library.tsv",
        fasta="results/classifier/datasets/{dataset}/default/library.fasta",
        features="results/classifier/datasets/{dataset}/default/library.safetensors",
        order="results/classifier/datasets/{dataset}/default/order.tsv",
        plan="results/classifier/datasets/{dataset}/default/plan.tsv",
        tubes="results/classifier/datasets/{dataset}/default/tubes.tsv",
    log:
        "logs/classifier/{dataset}/default/design.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(3000, per_mb=20),
        runtime=growing(30, per_mb=0.1),
        gpu=GPU,
    params:
        conditions=THERMO["conditions"],
        per_class=CLASSIFIER["default"]["instances_per_class"],
        seed=SEED,
    script:
        "../scripts/classifier_design.py"


rule classifier_default_probes:
    input:
        rules.classifier_design.output,
        **EXAMPLES,
    output:
        table="results/classifier/datasets/{dataset}/default/probes.tsv",
        fasta="results/classifier/datasets/{dataset}/default/probes.fasta",
        features="results/classifier/datasets/{dataset}/default/probes.safetensors",
        order="results/classifier/datasets/{dataset}/default/probes_order.tsv",
    log:
        "logs/classifier/{dataset}/default/probes.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
        gpu=GPU,
    params:
        per_class=CLASSIFIER["default"]["queries_per_class"],
        seed=SEED,
    script:
        "../scripts/classifier_default_probes.py"
