"""Makes the scripts start quickly, each from one file of bytecode that `install` writes.

Importing forty modules one by one is the largest cost of a run. A bundle holds those that
every run of a script needs, in the order that they need each other. Any other module is
imported as usual, and so is everything in a clone, or under another Python.
"""

import gc
import marshal
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

LINE = "line"
HOOK = "hook"
MOD = "mod"
# What only some runs need, on top of their script's own.
READING = "reading"  # the hook's, unless a glance is enough
LIMITS = "limits"  # a subscriber's line
BESIDE = "beside"  # a line beside the user's own
SAVING = "saving"  # a change to a chat's state


def file_name(script: str) -> str:
    return f"bundle.{script}.{sys.implementation.cache_tag}.bin"


def start(script: str) -> None:
    gc.disable()  # the process ends in milliseconds
    use(script)


def use(script: str) -> None:
    folder = __file__.removesuffix("bundle.py")
    loading = ""
    try:
        with open(folder + file_name(script), "rb", buffering=0) as file:
            modules = marshal.loads(file.read())
        for name, subfolder, code in modules:
            if name not in sys.modules:
                loading = name
                _load(name, subfolder and folder + subfolder, code)
    except Exception:  # whatever is wrong with the bundle, the source is still there
        sys.modules.pop(loading, None)


def _load(name: str, package_folder: str, code: "CodeType") -> None:
    module = type(sys)(name)
    # Each import asks the spec whether its module is ready. A finished one answers soonest.
    module.__spec__ = __spec__
    if package_folder:
        module.__path__ = [package_folder]
    sys.modules[name] = module
    exec(code, vars(module))
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)
