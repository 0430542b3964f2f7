"""A codec's own process. It needs only the standard library, so that it runs in any environment.

Each line of input is a JSON request, and gets one line in reply. Data and strands go through a file.
"""

import json
import os
import sys
import time
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any


def answer(codec: Any, path: Path, size: int | None) -> float:
    """Replace the file's data by its strands, or given a size its reads by their data. Returns the seconds."""
    content = path.read_bytes() if size is None else path.read_text().split()
    start = time.perf_counter()
    result: Any = list(codec.encode(content)) if size is None else codec.decode(content, size)
    seconds = time.perf_counter() - start
    path.write_bytes("\n".join(result).encode() if size is None else result)
    return seconds


def serve(file: str, name: str, options: dict[str, Any], search: list[str]) -> None:
    sys.path += search
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a codec prints goes to the log
    codec = None
    for line in sys.stdin:
        path, size = json.loads(line)
        try:
            if codec is None:
                sys.modules["codec"] = module = ModuleType("codec")
                module.__file__ = file
                SourceFileLoader("codec", file).exec_module(module)
                codec = getattr(module, name)(**options)
            reply: dict[str, Any] = {"seconds": answer(codec, Path(path), size)}
        except Exception as error:
            traceback.print_exc()
            reply = {"error": " ".join(f"{type(error).__name__}: {error}".split())[:200]}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve(**json.loads(sys.argv[1]))
