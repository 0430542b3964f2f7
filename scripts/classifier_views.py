from dnaloom.classifier import steps
from dnaloom.classifier.examples import DataSet
from dnaloom.core.jobs import job
from dnaloom.thermo.choice import configured

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    trial = steps.open_trial(
        snakemake.input.library, snakemake.input.probes, snakemake.input.model, configured(snakemake.params.engine)
    )
    steps.write_views(
        trial, data, snakemake.input.predictions, snakemake.output, snakemake.params.plotted, **snakemake.params.names
    )
