"""Finding a genome's methylation motifs. See docs/motifs.md."""
