"""Makes the scripts start quickly, from one file of bytecode that `install` writes.

Finding and checking thirty .pyc files one by one is the largest cost of a run. Without a
usable bundle, as in a clone or under another Python, modules are imported as usual.
"""

import gc
import marshal
import sys

NAME = f"bundle.{sys.implementation.cache_tag}.bin"
PACKAGES = ("ctxcore.claude", "ctxcore.live", "ctxcore.display", "ctxcore.scripts")


class _Importer:
    """The file opens with a marshalled table of each module's place, counted from its end."""

    def __init__(self, folder: str, data: bytes) -> None:
        self._folder = folder
        self._data = memoryview(data)
        self._places: dict[str, int] = dict(marshal.loads(data))

    def find_spec(self, name: str, path: object, target: object = None) -> object:
        if name not in self._places:
            return None
        try:
            code = marshal.loads(self._data[-self._places[name] :])
            source = name.replace(".", "/")
            # A file that was cut short has other code, or none, at this place.
            if not code.co_filename.replace("\\", "/").startswith(source):
                return None
            spec = type(sys.__spec__)(name, self, loader_state=code)  # type: ignore[arg-type]
        except Exception:  # whatever is wrong with the bundle, the source is still there
            return None
        if name in PACKAGES:
            spec.submodule_search_locations = [self._folder + name.removeprefix("ctxcore.")]
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: object) -> None:
        namespace = vars(module)
        exec(namespace["__spec__"].loader_state, namespace)


def use() -> None:
    gc.disable()  # the process ends in milliseconds
    folder = __file__.removesuffix("bundle.py")
    try:
        with open(folder + NAME, "rb", buffering=0) as file:
            importer = _Importer(folder, file.read())
    except (OSError, EOFError, ValueError, TypeError):
        return
    sys.meta_path.insert(0, importer)  # type: ignore[arg-type]
