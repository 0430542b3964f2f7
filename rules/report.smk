"""The summary tables, and the report.

Input: the tables of each pipeline and resources/claims.yaml. Output: results/report.html and results/claims.tsv.
"""


rule gather:
    """Join the parts of a table that a pipeline declared with `gathered`."""
    input:
        parts=lambda wildcards: GATHERED[wildcards.table],
    output:
        table="results/{table}.tsv",
    log:
        "logs/{table}.log",
    wildcard_constraints:
        table="|".join(GATHERED) or "none",
    localrule: True
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/gather.py"


rule checksums:
    """Of all that the config and the sheets name, and of the pretrained models."""
    input:
        files=list(dict.fromkeys([*PROJECT.located, *PRETRAINED])),
    output:
        table="results/checksums.tsv",
    log:
        "logs/checksums.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10, per_mb=0.001),
    script:
        "../scripts/checksums.py"


rule report:
    input:
        **STORAGE_TABLES,
        **if_any(COMPARES, **COMPARISON_TABLES),
        **CLASSIFIER_TABLES,
        **METHYLATION_TABLES,
        checksums=rules.checksums.output.table,
        claims=ROOT / "resources/claims.yaml",
        template=ROOT / "workflow/report/page.html.jinja",
    output:
        page="results/report.html",
        claims="results/claims.tsv",
    log:
        "logs/report.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=growing(2000, per_mb=10),
        runtime=growing(10, per_mb=0.02),
    params:
        config={key: value for key, value in config.items() if key != "mirror"},
    script:
        "../scripts/report.py"


# The storage pipeline's part alone, with the comparison whether or not `all` has it.
use rule report as storage_report with:
    input:
        unpack(storage_tables),
        claims=ROOT / "resources/claims.yaml",
        template=ROOT / "workflow/report/page.html.jinja",
    output:
        page="results/storage/comparison/report.html",
        claims="results/storage/comparison/claims.tsv",
    log:
        "logs/storage/comparison/report.log",
