from dnaloom.classifier.examples import DataSet
from dnaloom.classifier.paper import encoder, steps
from dnaloom.core.jobs import job

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    training = encoder.Training(**snakemake.params.training)
    steps.train_encoder(data, snakemake.input.lenet, snakemake.input.predictor, snakemake.output.encoder, training)
