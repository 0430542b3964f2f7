from dnaloom.core.jobs import job
from dnaloom.methylation import steps

with job(snakemake):
    [model], shard = snakemake.input.model, (int(snakemake.wildcards.shard), int(snakemake.wildcards.shards))
    steps.scan_shard(
        model, snakemake.input.genome, snakemake.output, snakemake.wildcards.sample, snakemake.params.rate, shard
    )
