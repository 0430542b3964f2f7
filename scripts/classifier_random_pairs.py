from dnaloom.classifier.paper import pairs
from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results

with job(snakemake):
    write_results(snakemake.output.pairs, pairs.random_pairs(snakemake.params.drawn, snakemake.params.seed))
