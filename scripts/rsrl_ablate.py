from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results
from dnaloom.storage.rsrl.ablation import ablate
from dnaloom.storage.rsrl.training import Training

with job(snakemake):
    params, repeat = snakemake.params, int(snakemake.wildcards.repeat)
    strands = ablate(snakemake.input.files, Training(**params.training), params.strands, params.seed, repeat)
    write_results(snakemake.output.strands, strands)
