from dnaloom.classifier.paper import steps
from dnaloom.core.jobs import job

with job(snakemake):
    steps.describe_predictor(
        snakemake.wildcards.dataset, snakemake.input.balanced, snakemake.input.check, snakemake.output.error
    )
