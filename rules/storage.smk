"""The default codec: encode each file, simulate its reads, decode and compare. Then the scores of every codec.

Input: the files of the storage sheet. Output: results/storage/, with files.tsv, strands.tsv and sweep.svg.
"""

STORAGE = config["storage"]


rule storage_encode:
    input:
        file=cell(FILES, "file", "path"),
    output:
        strands="results/storage/tree/files/{file}/strands.fasta",
        summary="results/storage/tree/files/{file}/encoded.tsv",
    log:
        "logs/storage/tree/{file}/encode.log",
    conda:
        "../envs/base.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(1000),
        runtime=growing(30, per_mb=0.01),
    params:
        pool=STORAGE["pool"],
    script:
        "../scripts/storage_encode.py"


rule storage_simulate:
    input:
        strands=rules.storage_encode.output.strands,
    output:
        reads="results/storage/tree/files/{file}/reads.fastq.gz",
    log:
        "logs/storage/tree/{file}/simulate.log",
    conda:
        "../envs/base.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(1000, per_mb=4),
        runtime=growing(60, per_mb=0.02),
    params:
        channel=STORAGE["channel"],
        seed=SEED,
    script:
        "../scripts/storage_simulate.py"


rule storage_decode:
    """From the reads that the sheet names, or else from simulated ones. The original is for the comparison."""
    input:
        reads=lambda wildcards: FILES[wildcards.file].get("reads", [rules.storage_simulate.output.reads]),
        original=cell(FILES, "file", "path"),
        encoded=rules.storage_encode.output.summary,
    output:
        folder=directory("results/storage/tree/files/{file}/decoded"),
        summary="results/storage/tree/files/{file}/round_trip.tsv",
    log:
        "logs/storage/tree/{file}/decode.log",
    conda:
        "../envs/base.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=1),
        runtime=growing(120, per_mb=0.05),
    params:
        primers=STORAGE["pool"]["primers"],
    script:
        "../scripts/storage_decode.py"


rule storage_score:
    """GC, runs, hairpins, melting temperature and folding energy."""
    input:
        strands="results/storage/{codec}/files/{file}/strands.fasta",
    output:
        scores="results/storage/{codec}/files/{file}/scores.tsv",
    log:
        "logs/storage/{codec}/{file}/score.log",
    conda:
        "../envs/thermo.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(30, per_mb=0.01),
    params:
        most=STORAGE["scored_strands"],
        seed=SEED,
    script:
        "../scripts/storage_score.py"


rule storage_sweep_shard:
    """Some of the trials at each error rate and loss, on random bytes."""
    output:
        trials="results/storage/sweep/{shard}-of-{shards}.tsv",
    log:
        "logs/storage/sweep/{shard}-of-{shards}.log",
    conda:
        "../envs/base.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(2000),
        runtime=growing(240),
    params:
        sweep=STORAGE["sweep"],
        pool=STORAGE["pool"],
        channel=STORAGE["channel"],
        seed=SEED,
    script:
        "../scripts/storage_sweep_shard.py"


rule storage_sweep:
    """Plot where decoding fails."""
    input:
        trials=gathered("storage/sweep", shards("results/storage/sweep", STORAGE["sweep"]["shards"])),
    output:
        plot="results/storage/sweep.svg",
    log:
        "logs/storage/sweep_plot.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
    script:
        "../scripts/storage_sweep.py"


POOLS = expand("results/storage/{codec}/files/{file}", codec=STORAGE["codecs"], file=FILES)
STORAGE_TABLES = if_any(
    FILES,
    files=gathered("storage/files", [f"{pool}/round_trip.tsv" for pool in POOLS]),
    strands=gathered("storage/strands", [f"{pool}/scores.tsv" for pool in POOLS]),
)
