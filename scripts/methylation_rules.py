from dnaloom.core.jobs import job
from dnaloom.methylation import experiment

with job(snakemake):
    rules = experiment.rule_maker(snakemake.params.support, *snakemake.input.motifs)
    experiment.mine(snakemake.input.dataset, snakemake.output.rules, int(snakemake.wildcards.fold), rules)
