from dnaloom.classifier.paper import pairs
from dnaloom.core.jobs import job

with job(snakemake):
    pairs.describe_predictor(
        snakemake.wildcards.dataset, snakemake.input.balanced, snakemake.input.check, snakemake.output.error
    )
