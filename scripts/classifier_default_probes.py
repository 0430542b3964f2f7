from pathlib import Path

from dnaloom.classifier import steps
from dnaloom.classifier.examples import DataSet
from dnaloom.core.jobs import job

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    steps.write_probes(
        data,
        Path(snakemake.input[0]).parent,
        snakemake.output.table,
        snakemake.output.order,
        snakemake.params.per_class,
    )
