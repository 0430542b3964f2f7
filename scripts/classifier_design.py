from dnaloom.classifier import steps
from dnaloom.classifier.examples import DataSet
from dnaloom.core.jobs import job
from dnaloom.thermo import Conditions

with job(snakemake):
    data = DataSet(snakemake.input.train, snakemake.input.test, snakemake.params.seed)
    steps.design(data, snakemake.input.backbone, Conditions(**snakemake.params.conditions), snakemake.params.per_class)
