from dnaloom.classifier import steps
from dnaloom.classifier.examples import DataSet
from dnaloom.core.jobs import job

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    steps.train_backbone(data, snakemake.output.backbone, snakemake.params.epochs)
