from dnaloom.core.jobs import job
from dnaloom.methylation import experiment

with job(snakemake):
    experiment.annotate(
        snakemake.input.dataset,
        snakemake.input.spare,
        snakemake.input.rules,
        snakemake.output.windows,
        int(snakemake.wildcards.fold),
        snakemake.params.identity,
    )
