from pathlib import Path

import pandas as pd

from dnaloom.classifier import steps
from dnaloom.core.jobs import job
from dnaloom.core.tables import write_results

with job(snakemake):
    steps.refuse_later_design(Path(snakemake.input.predictions).parent, snakemake.input.readings)
    agreement = steps.compare_plate(snakemake.input.predictions, snakemake.input.readings, snakemake.output.wells)
    write_results(snakemake.output.agreement, pd.DataFrame([agreement]))
