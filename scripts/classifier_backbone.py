from dnaloom.classifier.examples import DataSet
from dnaloom.classifier.paper import lenet, steps
from dnaloom.core.jobs import job

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    steps.train_backbone(data, snakemake.output.lenet, lenet.Training(**snakemake.params.training))
