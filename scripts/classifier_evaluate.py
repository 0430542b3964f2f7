from dnaloom.classifier import steps
from dnaloom.core.jobs import job
from dnaloom.core.tables import read_results
from dnaloom.thermo.choice import configured

with job(snakemake):
    trial = steps.open_trial(
        snakemake.input.library, snakemake.input.probes, snakemake.input.model, configured(snakemake.params.engine)
    )
    steps.evaluate(trial, read_results(*snakemake.input.shards), snakemake.output, **snakemake.params.names)
