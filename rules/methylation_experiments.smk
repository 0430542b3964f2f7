"""The paper's 6mA experiments and their controls. A variant names a model and what is done to its training set.

Input: the folds of rules/methylation.smk. Output: results/methylation/metrics.tsv, and in experiments/ a table
and a figure for each experiment, which is the target methylation_EXPERIMENT.
"""


rule methylation_train:
    """BERT or the fast predictor. A long fine-tuning keeps a checkpoint beside its outputs, and resumes from it."""
    input:
        windows=rules.methylation_fold.output.windows,
        pretrained=pretrained,
        motifs=cleaning_motifs,
    output:
        model="results/methylation/samples/{sample}/fold{fold}/{variant}/model.safetensors",
        scores="results/methylation/samples/{sample}/fold{fold}/{variant}/scores.tsv",
    log:
        "logs/methylation/{sample}/fold{fold}/{variant}.log",
    wildcard_constraints:
        variant="(fast|bert)[^/]*",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(4000, per_mb=3),
        runtime=growing(720, per_mb=1),
        gpu=GPU,
    params:
        training=training_of,
        support=METHYLATION["support"],
        seed=SEED,
    script:
        "../scripts/methylation_train.py"


# A generative model, with LoRA. Only its scores are kept.
use rule methylation_train as methylation_lora with:
    output:
        scores="results/methylation/samples/{sample}/fold{fold}/{variant}/scores.tsv",
    wildcard_constraints:
        variant="lora-[^/]+",
    resources:
        mem_mb=growing(4000, per_mb=3),
        runtime=growing(1440, per_mb=0.1),
        gpu=GPU,


rule methylation_transfer:
    """A model of the first fold, on the reserved positives of every sample."""
    input:
        model="results/methylation/samples/{sample}/fold0/{variant}/model.safetensors",
        datasets=expand(rules.methylation_dataset.output.dataset, sample=SAMPLES),
    output:
        scores="results/methylation/samples/{sample}/fold0/{variant}/transfer.tsv",
    log:
        "logs/methylation/{sample}/fold0/{variant}.transfer.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(4000, per_mb=3),
        runtime=growing(240, per_mb=0.5),
        gpu=GPU,
    params:
        samples=list(SAMPLES),
    script:
        "../scripts/methylation_transfer.py"


rule methylation_score_peaks:
    """A model of the first fold, on IP-seq peaks and on their matched controls."""
    input:
        model="results/methylation/samples/{sample}/fold0/{variant}/model.safetensors",
        peaks=cell(SAMPLES, "sample", "peaks"),
        genome=peak_genome,
        dataset=rules.methylation_dataset.output.dataset,
    output:
        scores="results/methylation/samples/{sample}/fold0/{variant}/peaks.tsv",
    log:
        "logs/methylation/{sample}/fold0/{variant}.peaks.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(4000, per_mb=4),
        runtime=growing(240, per_mb=0.5),
        gpu=GPU,
    params:
        seed=SEED,
    script:
        "../scripts/methylation_score_peaks.py"


rule methylation_dictionary_map:
    input:
        pretrained=model_folder(METHYLATION["model"]),
    output:
        words="results/methylation/dictionaries.tsv",
    log:
        "logs/methylation/dictionary_map.log",
    conda:
        "../envs/torch.yaml"
    threads: 1
    resources:
        mem_mb=growing(4000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
    params:
        seed=SEED,
    script:
        "../scripts/methylation_dictionary_map.py"


rule methylation_experiment:
    input:
        unpack(experiment_inputs),
    output:
        table="results/methylation/experiments/{experiment}.tsv",
        points="results/methylation/experiments/plotted/{experiment}.tsv",
        figure="results/methylation/experiments/{experiment}.svg",
    log:
        "logs/methylation/experiments/{experiment}.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(30, per_mb=0.02),
    params:
        thresholds=METHYLATION["cleaning"],
    script:
        "../scripts/methylation_experiment.py"


rule methylation_metrics:
    """Every model that the chosen experiments need, on each of its test sets."""
    input:
        scores=scores_of(*CHOSEN),
    output:
        metrics="results/methylation/metrics.tsv",
    log:
        "logs/methylation/metrics.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(30, per_mb=0.02),
    params:
        thresholds=METHYLATION["cleaning"],
    script:
        "../scripts/methylation_metrics.py"


for experiment in EXPERIMENTS:

    rule:
        name:
            f"methylation_{experiment}"
        input:
            expand(rules.methylation_experiment.output, experiment=experiment),
