from dnaloom.classifier.examples import DataSet
from dnaloom.classifier.paper import steps
from dnaloom.core.jobs import job

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    steps.write_strands(
        data,
        snakemake.input.lenet,
        snakemake.input.encoder,
        snakemake.output.table,
        snakemake.params.role,
        snakemake.params.per_class,
    )
