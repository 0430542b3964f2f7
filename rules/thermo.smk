"""Every strand of one FASTA file against every strand of another.

Input: the files of thermo.screen.fasta. Output: results/thermo/screen.tsv, the pairs that reach the threshold.
"""


rule thermo_screen:
    """Each shard reads both files whole, so that all settle on the same engine."""
    input:
        fasta=SCREENED,
    output:
        pairs="results/thermo/screen/{shard}-of-{shards}.tsv",
    log:
        "logs/thermo/screen/{shard}-of-{shards}.log",
    conda:
        ENGINE_ENV
    threads: config["threads"]
    resources:
        mem_mb=growing(2000, per_mb=200),
        runtime=growing(240, per_mb=100),
    params:
        engine=THERMO["engine"],
        refine=THERMO["refine"],
        conditions=THERMO["conditions"],
        threshold=THERMO["screen"]["threshold"],
    script:
        "../scripts/thermo_screen.py"


SCREEN_TABLE = gathered("thermo/screen", shards("results/thermo/screen", THERMO["screen"]["shards"]))
