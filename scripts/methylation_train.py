from dnaloom.core.jobs import job
from dnaloom.methylation import experiment
from dnaloom.methylation.choices import Variant

with job(snakemake):
    params, files, outputs = snakemake.params, snakemake.input, snakemake.output
    variant, fold = Variant.named(snakemake.wildcards.variant), int(snakemake.wildcards.fold)
    work = experiment.Job(variant, fold, params.training, params.seed)
    rules = experiment.rule_maker(params.support, *files.motifs)
    experiment.train(work, files.windows, rules, files.pretrained, outputs.scores, outputs.get("model"))
