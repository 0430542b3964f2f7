"""The exact motifs of each genome.

Input: the samples of the methylation sheet that have a genome and calls. Output: motifs.* in each sample's folder.
"""

GENOMES = [name for name, row in SAMPLES.items() if "genome" in row]


rule methylation_find_motifs:
    input:
        genome=cell(SAMPLES, "sample", "genome"),
        calls=cell(SAMPLES, "sample", "calls"),
    output:
        motifs="results/methylation/samples/{sample}/motifs.tsv",
        logos="results/methylation/samples/{sample}/motifs.logos.svg",
        summary="results/methylation/samples/{sample}/motifs.summary.tsv",
        others=multiext(
            "results/methylation/samples/{sample}/motifs", ".dropped.tsv", ".known.tsv", ".unmethylated.bed"
        ),
    log:
        "logs/methylation/{sample}/motifs.log",
    conda:
        "../envs/base.yaml"
    threads: config["threads"]
    resources:
        mem_mb=growing(1000, per_mb=3),
        runtime=growing(30, per_mb=0.01),
    params:
        thresholds=METHYLATION["calls"],
        known=lambda wildcards: SAMPLES[wildcards.sample].get("known_motifs", ""),
    script:
        "../scripts/methylation_find_motifs.py"


MOTIF_TABLES = if_any(GENOMES, motifs=expand(rules.methylation_find_motifs.output, sample=GENOMES))
