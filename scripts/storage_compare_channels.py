from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results
from dnaloom.storage.comparison import codecs, trials

with job(snakemake):
    params = snakemake.params
    codec = codecs.choose(snakemake.wildcards.compared, snakemake.input.needs, params.pool)
    write_results(snakemake.output.trials, trials.through_channels(codec, params.grid, params.limit_s, params.seed))
