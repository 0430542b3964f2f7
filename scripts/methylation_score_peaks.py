from dnaloom.core.jobs import job
from dnaloom.methylation import experiment
from dnaloom.methylation.choices import Variant

with job(snakemake):
    files, variant = snakemake.input, Variant.named(snakemake.wildcards.variant)
    experiment.score_peaks(
        variant, files.model, files.peaks, files.genome, files.dataset, snakemake.output.scores, snakemake.params.seed
    )
