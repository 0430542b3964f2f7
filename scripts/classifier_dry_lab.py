from dnaloom.classifier import steps
from dnaloom.core.jobs import job
from dnaloom.thermo.choice import configured

with job(snakemake):
    trial = steps.open_trial(
        snakemake.input.library, snakemake.input.probes, snakemake.input.model, configured(snakemake.params.engine)
    )
    steps.hybridize(
        trial, snakemake.output.predictions, int(snakemake.wildcards.shard), int(snakemake.wildcards.shards)
    )
