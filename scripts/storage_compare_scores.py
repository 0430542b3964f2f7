from dnaloom.core.jobs import job
from dnaloom.core.tables import read_results, write_results
from dnaloom.storage.scores import score_equally

with job(snakemake):
    strands = read_results(snakemake.input.strands)
    pools = "file" if "file" in strands else "variant"
    write_results(snakemake.output.scores, score_equally(strands, pools, snakemake.params.length))
