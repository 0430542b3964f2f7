"""The paper's classifier: LeNet-5, a yield predictor, an encoder, and the strands that it writes.

Input: the image data sets of the classifier sheet. Output: library.tsv and probes.tsv in results/classifier/datasets/NAME/.

The predictor and the encoder are trained twice. Round 0 knows only random pairs. Round 1 also learns
from pairs that the first encoder wrote, as the engine labels them.
"""


rule classifier_backbone:
    """LeNet-5, whose 50 features stand for an image from here on."""
    input:
        **EXAMPLES,
    output:
        lenet="results/classifier/datasets/{dataset}/lenet.safetensors",
    log:
        "logs/classifier/{dataset}/backbone.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=20),
        runtime=growing(60, per_mb=0.2),
        gpu=GPU,
    params:
        training=CLASSIFIER["backbone"],
        seed=SEED,
    script:
        "../scripts/classifier_backbone.py"


rule classifier_random_pairs:
    output:
        pairs="results/classifier/random/pairs.tsv",
    log:
        "logs/classifier/random_pairs.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(4000),
        runtime=growing(10),
    params:
        drawn=CLASSIFIER["pairs"]["drawn"],
        seed=SEED,
    script:
        "../scripts/classifier_random_pairs.py"


rule classifier_label:
    """The engine's yields for one shard of any table of pairs."""
    input:
        pairs="results/classifier/{folder}/pairs.tsv",
    output:
        labelled="results/classifier/{folder}/labelled/{shard}-of-{shards}.tsv",
    log:
        "logs/classifier/{folder}/label/{shard}-of-{shards}.log",
    conda:
        ENGINE_ENV
    threads: 1
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(240, per_mb=2),
    params:
        engine=ENGINE,
    script:
        "../scripts/classifier_label.py"


rule classifier_balance:
    input:
        shards=shards("results/classifier/random/labelled", CLASSIFIER["pairs"]["shards"]),
    output:
        balanced="results/classifier/random/balanced.tsv",
    log:
        "logs/classifier/balance.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
    params:
        kept=CLASSIFIER["pairs"]["kept"],
        seed=SEED,
    script:
        "../scripts/classifier_balance.py"


rule classifier_predictor:
    input:
        random=rules.classifier_balance.output.balanced,
        encoded=branch(
            evaluate("{round} == '1'"),
            shards("results/classifier/datasets/{dataset}/encoded/labelled", CLASSIFIER["encoded_pairs"]["shards"]),
            [],
        ),
    output:
        predictor="results/classifier/datasets/{dataset}/round{round}/predictor.safetensors",
        check="results/classifier/datasets/{dataset}/round{round}/predictor_check.tsv",
    log:
        "logs/classifier/{dataset}/predictor{round}.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=20),
        runtime=growing(60, per_mb=0.1),
        gpu=GPU,
    params:
        training=CLASSIFIER["predictor"],
        seed=SEED,
    script:
        "../scripts/classifier_predictor.py"


rule classifier_predictor_error:
    """The last predictor, and edit distance, against the engine."""
    input:
        balanced=rules.classifier_balance.output.balanced,
        check="results/classifier/datasets/{dataset}/round1/predictor_check.tsv",
    output:
        error="results/classifier/datasets/{dataset}/predictor.tsv",
    log:
        "logs/classifier/{dataset}/predictor_error.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
    script:
        "../scripts/classifier_predictor_error.py"


rule classifier_encoder:
    input:
        **EXAMPLES,
        lenet=rules.classifier_backbone.output.lenet,
        predictor=rules.classifier_predictor.output.predictor,
    output:
        encoder="results/classifier/datasets/{dataset}/round{round}/encoder.safetensors",
    log:
        "logs/classifier/{dataset}/encoder{round}.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=20),
        runtime=growing(60, per_mb=0.1),
        gpu=GPU,
    params:
        training=CLASSIFIER["encoder"],
        seed=SEED,
    script:
        "../scripts/classifier_encoder.py"


rule classifier_encoded_pairs:
    input:
        **EXAMPLES,
        lenet=rules.classifier_backbone.output.lenet,
        encoder="results/classifier/datasets/{dataset}/round0/encoder.safetensors",
    output:
        pairs="results/classifier/datasets/{dataset}/encoded/pairs.tsv",
    log:
        "logs/classifier/{dataset}/encoded_pairs.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
        gpu=GPU,
    params:
        drawn=CLASSIFIER["encoded_pairs"]["drawn"],
        seed=SEED,
    script:
        "../scripts/classifier_encoded_pairs.py"


rule classifier_library:
    """The instances, from training images."""
    input:
        **EXAMPLES,
        lenet=rules.classifier_backbone.output.lenet,
        encoder="results/classifier/datasets/{dataset}/round1/encoder.safetensors",
    output:
        table="results/classifier/datasets/{dataset}/library.tsv",
        fasta="results/classifier/datasets/{dataset}/library.fasta",
        features="results/classifier/datasets/{dataset}/library.safetensors",
    log:
        "logs/classifier/{dataset}/library.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
        gpu=GPU,
    params:
        role="instance",
        per_class=CLASSIFIER["instances_per_class"],
        seed=SEED,
    script:
        "../scripts/classifier_library.py"


# The probes, from test images.
use rule classifier_library as classifier_probes with:
    input:
        **EXAMPLES,
        lenet=rules.classifier_backbone.output.lenet,
        encoder=rules.classifier_library.input.encoder,
    output:
        table="results/classifier/datasets/{dataset}/probes.tsv",
        fasta="results/classifier/datasets/{dataset}/probes.fasta",
        features="results/classifier/datasets/{dataset}/probes.safetensors",
    log:
        "logs/classifier/{dataset}/probes.log",
    params:
        role="probe",
        per_class=CLASSIFIER["queries_per_class"],
        seed=SEED,
