from dnaloom.core.jobs import job
from dnaloom.methylation.summaries import summarize
from dnaloom.report.methylation import draw

with job(snakemake):
    name, output = snakemake.wildcards.experiment, snakemake.output
    summarize(name, snakemake.input, snakemake.params.thresholds, output.table, output.points)
    draw(name, output.table, output.points, output.figure)
