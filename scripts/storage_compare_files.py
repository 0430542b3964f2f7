from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results
from dnaloom.storage.comparison import codecs, trials

with job(snakemake):
    params = snakemake.params
    codec = codecs.choose(snakemake.wildcards.compared, snakemake.input.needs, params.pool)
    paths = dict(zip(params.names, snakemake.input.files, strict=True))
    files, strands = trials.on_files(codec, paths, params.limit_s, params.strands, params.seed)
    write_results(snakemake.output.files, files)
    write_results(snakemake.output.strands, strands)
