from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results
from dnaloom.storage.rsrl.ablation import network_size

with job(snakemake):
    write_results(snakemake.output.network, network_size())
