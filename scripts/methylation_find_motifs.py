import re

from dnaloom.core.jobs import job
from dnaloom.methylation import Thresholds, find_motifs

with job(snakemake):
    known, thresholds = re.findall(r"[^\s,;+]+", snakemake.params.known), Thresholds(**snakemake.params.thresholds)
    find_motifs(snakemake.input.genome, snakemake.input.calls, known, thresholds).write(snakemake.output.motifs)
