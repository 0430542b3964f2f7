"""Machine learning on DNA: storage, classification by hybridization, and 6mA methylation."""

__version__ = "0.2.0"
