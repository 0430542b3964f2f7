from dnaloom.core.jobs import job
from dnaloom.core.provenance import write_checksums

with job(snakemake):
    write_checksums(snakemake.input.files, snakemake.output.table)
