"""DNA libraries that classify by hybridization. See docs/classifier.md."""

from typing import TYPE_CHECKING

from dnaloom.core.exports import on_demand

if TYPE_CHECKING:
    from dnaloom.classifier.examples import from_arrays, read_examples
    from dnaloom.classifier.model import Classifier

__all__ = ["Classifier", "from_arrays", "read_examples"]

__getattr__ = on_demand(__name__, {"examples": ["from_arrays", "read_examples"], "model": ["Classifier"]})
