"""The RSRL paper's evaluation, for any files and any codec. See docs/storage-comparison.md."""
