from dnaloom.classifier.paper import pairs
from dnaloom.core.jobs import job
from dnaloom.thermo.choice import configured

with job(snakemake):
    engine = configured(snakemake.params.engine)
    pairs.label(
        snakemake.input.pairs,
        snakemake.output.labelled,
        engine,
        int(snakemake.wildcards.shard),
        int(snakemake.wildcards.shards),
    )
