from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results
from dnaloom.methylation.bert import dictionary_map

with job(snakemake):
    write_results(snakemake.output.words, dictionary_map(snakemake.input.pretrained, snakemake.params.seed))
