"""The default 6mA predictor: one for each sample or one for all, and its scan of each genome.

Input: the samples of the methylation sheet. Output: results/methylation/predictors/, and in each sample's folder
scores.bedGraph and sites.bed.
"""

DEFAULT = METHYLATION["default"]
PREDICTORS = {"pooled": SAMPLES} if DEFAULT["pooled"] else {name: {name: row} for name, row in SAMPLES.items()}


rule methylation_predictor:
    input:
        lambda wildcards: sample_files(PREDICTORS[wildcards.predictor]),
    output:
        model="results/methylation/predictors/{predictor}.safetensors",
        held_out="results/methylation/predictors/{predictor}.tsv",
    log:
        "logs/methylation/predictors/{predictor}.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(3000, per_mb=4),
        runtime=growing(120, per_mb=0.05),
        gpu=GPU,
    params:
        rows=lambda wildcards: PREDICTORS[wildcards.predictor],
        thresholds=METHYLATION["calls"],
        epochs=DEFAULT["epochs"],
        rate=DEFAULT["false_positive_rate"],
        seed=SEED,
    script:
        "../scripts/methylation_predictor.py"


rule methylation_scan_shard:
    """Every adenine of one region, on both strands."""
    input:
        model=expand(rules.methylation_predictor.output.model, predictor="pooled" if DEFAULT["pooled"] else "{sample}"),
        genome=cell(SAMPLES, "sample", "genome"),
    output:
        scores=temp("results/methylation/samples/{sample}/scan/{shard}-of-{shards}.bedGraph"),
        sites=temp("results/methylation/samples/{sample}/scan/{shard}-of-{shards}.bed"),
        counts=temp("results/methylation/samples/{sample}/scan/{shard}-of-{shards}.tsv"),
    log:
        "logs/methylation/{sample}/scan/{shard}-of-{shards}.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000),
        runtime=growing(480, per_mb=0.2),
        gpu=GPU,
    params:
        rate=DEFAULT["false_positive_rate"],
    script:
        "../scripts/methylation_scan_shard.py"


rule methylation_join_scan:
    input:
        scores=shards("results/methylation/samples/{sample}/scan", DEFAULT["shards"], "bedGraph"),
        sites=shards("results/methylation/samples/{sample}/scan", DEFAULT["shards"], "bed"),
        counts=shards("results/methylation/samples/{sample}/scan", DEFAULT["shards"], "tsv"),
    output:
        scores="results/methylation/samples/{sample}/scores.bedGraph",
        sites="results/methylation/samples/{sample}/sites.bed",
        counts="results/methylation/samples/{sample}/scan.tsv",
    log:
        "logs/methylation/{sample}/scan.log",
    conda:
        "../envs/torch.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(120, per_mb=0.01),
    script:
        "../scripts/methylation_join_scan.py"


PREDICTOR_TABLES = if_any(
    SAMPLES and DEFAULT["run"],
    default_predictors=gathered(
        "methylation/held_out", expand(rules.methylation_predictor.output.held_out, predictor=PREDICTORS)
    ),
) | if_any(
    GENOMES and DEFAULT["run"],
    scans=gathered("methylation/scans", expand(rules.methylation_join_scan.output.counts, sample=GENOMES)),
)
METHYLATION_TABLES = (
    PREDICTOR_TABLES
    | MOTIF_TABLES
    | if_any(
        CHOSEN,
        samples=gathered("methylation/datasets", expand(rules.methylation_dataset.output.summary, sample=SAMPLES)),
        figures=expand(rules.methylation_experiment.output.figure, experiment=CHOSEN),
    )
    | if_any(scores_of(*CHOSEN), metrics=rules.methylation_metrics.output.metrics)
    | {
        name: f"results/methylation/experiments/{name}.tsv"
        for name in CHOSEN
        if name in ("patterns", "cross_species", "peaks")
    }
)
