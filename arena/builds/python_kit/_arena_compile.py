"""Compiles a Python bot to bytecode. Only the entry has to compile: the rest may never be used.

Runs inside the sandbox, under the bots' interpreter.
"""

import os
import sys
from py_compile import PycInvalidationMode, PyCompileError, compile


def compile_folder(entry: str) -> None:
    modules = {
        os.path.join(folder, name)
        for folder, _, names in os.walk(".")
        for name in names
        if name.endswith(".py")
    }
    for path in [entry, *sorted(modules - {entry})]:
        try:
            compile(path, doraise=True, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
        except PyCompileError as error:
            print(error.msg.rstrip(), file=sys.stderr)
            if path == entry:
                sys.exit(1)


if __name__ == "__main__":
    compile_folder(sys.argv[1])
