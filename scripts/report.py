from dnaloom.core.jobs import job
from dnaloom.report.page import write_report

with job(snakemake):
    write_report(
        dict(snakemake.input.items()), snakemake.params.config, "logs", snakemake.output.page, snakemake.output.claims
    )
