"""Saved networks: one safetensors file that names its format, its version and its settings."""

import json
from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from dnaloom.core.errors import UserError
from dnaloom.core.files import StrPath, atomic, reading
from dnaloom.core.training import device


class SavedModel(nn.Module):
    """A network that `cls(**settings)` builds again. Raise VERSION, and migrate, when its tensors change."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings: Mapping[str, Any] = settings

    def save(self, path: StrPath) -> None:
        header = {"format": self.FORMAT, "version": self.VERSION, "settings": self.settings}
        tensors = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        with atomic(path) as scratch:
            scratch.write_bytes(save(tensors, {"dnaloom": json.dumps(header, sort_keys=True)}))

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """The saved network on the torch device, ready for inference."""
        return load_any(path, cls)


Model = TypeVar("Model", bound=SavedModel)


def load_any(path: StrPath, *kinds: type[Model]) -> Model:
    """The saved network, which may be of any of these kinds."""
    try:
        with reading(path), safe_open(path, "pt") as stored:
            header = json.loads((stored.metadata() or {}).get("dnaloom", "{}"))
            tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    except SafetensorError:
        raise UserError(f"{path}: not a model file, or a damaged one") from None
    kind = next((kind for kind in kinds if header.get("format") == kind.FORMAT), None)
    if kind is None:
        raise UserError(f"{path}: not a {' or '.join(kind.FORMAT for kind in kinds)} model")
    if header["version"] > kind.VERSION:
        raise UserError(f"{path}: format version {header['version']} needs a newer dnaloom")
    model = kind(**header["settings"])
    model.load_state_dict(tensors)
    return model.to(device()).eval()
