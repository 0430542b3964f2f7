from dnaloom.classifier.examples import DataSet
from dnaloom.classifier.paper import steps
from dnaloom.core.jobs import job

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    steps.draw_encoded_pairs(
        data, snakemake.input.lenet, snakemake.input.encoder, snakemake.output.pairs, snakemake.params.drawn
    )
