"""RSRL: train, then encode each file, sequence its strands with errors, decode and compare.

Input: the files of the storage sheet. Output: results/storage/rsrl/, which storage.smk scores and gathers.
"""


rule rsrl_train:
    input:
        files=[row["path"] for row in FILES.values()],
    output:
        model="results/storage/rsrl/model.safetensors",
    log:
        "logs/storage/rsrl/train.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000),
        runtime=growing(30),
        gpu=GPU,
    params:
        training=config["storage"]["rsrl"],
        seed=SEED,
    script:
        "../scripts/rsrl_train.py"


rule rsrl_encode:
    """Every row is proved to decode, or else is stored without the network."""
    input:
        file=cell(FILES, "file", "path"),
        model=rules.rsrl_train.output.model,
    output:
        strands="results/storage/rsrl/files/{file}/strands.fasta",
        summary="results/storage/rsrl/files/{file}/encoded.tsv",
    log:
        "logs/storage/rsrl/{file}/encode.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000),
        runtime=growing(30, per_mb=0.05),
        gpu=GPU,
    script:
        "../scripts/rsrl_encode.py"


rule rsrl_sequence:
    """Shuffle the strands and add substitutions."""
    input:
        strands=rules.rsrl_encode.output.strands,
    output:
        reads="results/storage/rsrl/files/{file}/reads.fasta",
    log:
        "logs/storage/rsrl/{file}/sequence.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000, per_mb=12),
        runtime=growing(10, per_mb=0.01),
    params:
        channel=config["storage"]["rsrl_channel"],
        seed=SEED,
    script:
        "../scripts/rsrl_sequence.py"


rule rsrl_decode:
    """The decoder sees the reads and the model alone. The original is for the comparison."""
    input:
        reads=rules.rsrl_sequence.output.reads,
        model=rules.rsrl_train.output.model,
        original=cell(FILES, "file", "path"),
        encoded=rules.rsrl_encode.output.summary,
    output:
        folder=directory("results/storage/rsrl/files/{file}/decoded"),
        summary="results/storage/rsrl/files/{file}/round_trip.tsv",
    log:
        "logs/storage/rsrl/{file}/decode.log",
    conda:
        "../envs/torch.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=2),
        runtime=growing(60, per_mb=0.05),
        gpu=GPU,
    script:
        "../scripts/rsrl_decode.py"
