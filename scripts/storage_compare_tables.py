from dnaloom.core.jobs import job
from dnaloom.storage.comparison.tables import write_tables

with job(snakemake):
    write_tables(dict(snakemake.input.items()), dict(snakemake.output.items()))
