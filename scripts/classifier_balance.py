from dnaloom.classifier.paper import pairs
from dnaloom.core.jobs import job
from dnaloom.core.tables import read_results, write_results

with job(snakemake):
    write_results(
        snakemake.output.balanced,
        pairs.balance(read_results(*snakemake.input.shards), snakemake.params.kept, snakemake.params.seed),
    )
