"""Print each benchmark as a Markdown table. Run it on a quiet machine."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import classifier, melting, methylation, motifs, storage, thermo
from dnaloom.core.errors import UserError

BENCHMARKS = {
    run.__name__: run
    for run in (
        *(storage.channels, storage.replay, storage.dt4dds, storage.speed, storage.limit),
        *(thermo.yield_speed, thermo.fidelity, melting.melting, melting.fit, melting.nupack),
        *(classifier.mnist, classifier.other_images, classifier.referee, classifier.unseen, classifier.tables),
        *(methylation.idna_ms, methylation.scan, methylation.rules, motifs.real, motifs.planted, motifs.motif_speed),
    )
}

parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; all if none is named")
names = parser.parse_args().names
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is named {unknown.pop()}")
try:
    for name in names or BENCHMARKS:
        print(f"\n## {name}\n\n{BENCHMARKS[name].__doc__}\n")
        with tempfile.TemporaryDirectory() as folder:
            for number, row in enumerate(BENCHMARKS[name](Path(folder))):
                if number == 0:
                    print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
                print("|", " | ".join(map(str, row.values())), "|", flush=True)
except UserError as error:
    sys.exit(f"dnaloom: {error}")
