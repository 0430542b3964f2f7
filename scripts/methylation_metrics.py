from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results
from dnaloom.methylation.summaries import metrics

with job(snakemake):
    write_results(snakemake.output.metrics, metrics(snakemake.input.scores, snakemake.params.thresholds))
