from dnaloom.core.environments import install
from dnaloom.core.jobs import job

with job(snakemake):
    install(snakemake.params.packages, snakemake.output.ready)
