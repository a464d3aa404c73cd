"""Makes the scripts start quickly, from one file of bytecode that `install` writes.

Finding and checking twenty .pyc files one by one is the largest cost of a run. In a
clone, or under another Python, there is no bundle and modules are imported as usual.
"""

import gc
import marshal
import sys

NAME = f"bundle.{sys.implementation.cache_tag}.bin"
PACKAGES = ("ctxcore.claude", "ctxcore.live", "ctxcore.display", "ctxcore.scripts")


class _Importer:
    """The file is a marshalled table of each module's place, counted from its end."""

    def __init__(self, folder: str, data: bytes) -> None:
        self._folder, self._data = folder, memoryview(data)
        self._places: dict[str, int] = marshal.loads(data)

    def find_spec(self, name: str, path: object, target: object = None) -> object:
        if name not in self._places:
            return None
        spec = type(sys.__spec__)(name, self)  # type: ignore[arg-type]
        if name in PACKAGES:
            spec.submodule_search_locations = [self._folder + name.removeprefix("ctxcore.")]
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: object) -> None:
        namespace = vars(module)
        exec(marshal.loads(self._data[-self._places[namespace["__name__"]] :]), namespace)


def use() -> None:
    gc.disable()  # the process ends in milliseconds
    folder = __file__.removesuffix("bundle.py")
    try:
        with open(folder + NAME, "rb", buffering=0) as file:
            sys.meta_path.insert(0, _Importer(folder, file.read()))  # type: ignore[arg-type]
    except OSError:
        return
