from dnaloom.classifier.paper import predictor, steps
from dnaloom.core.jobs import job

with job(snakemake):
    steps.train_predictor(
        [snakemake.input.random, *snakemake.input.encoded],
        snakemake.output.predictor,
        snakemake.output.check,
        predictor.Training(**snakemake.params.training),
        snakemake.params.seed,
    )
