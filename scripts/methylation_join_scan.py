from dnaloom.core.jobs import job
from dnaloom.methylation import steps

with job(snakemake):
    steps.join_scan(snakemake.input, snakemake.output, snakemake.wildcards.sample)
