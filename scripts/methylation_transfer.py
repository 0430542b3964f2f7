from dnaloom.core.jobs import job
from dnaloom.methylation import experiment
from dnaloom.methylation.choices import Variant

with job(snakemake):
    datasets = dict(zip(snakemake.params.samples, snakemake.input.datasets, strict=True))
    experiment.transfer(
        Variant.named(snakemake.wildcards.variant), snakemake.input.model, datasets, snakemake.output.scores
    )
