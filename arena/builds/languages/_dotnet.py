"""Does what the `dotnet` command does, but on a second thread: dotnet.py DOTNET ARGUMENT...

.NET asks the C library where its stack is. For a process's first thread, glibc looks that up in
/proc, which the sandbox closes.
"""

import _thread
import os
import sys

_STACK_BYTES = 8 << 20


def newest(folder: str, prefix: str = "") -> str:
    """The subfolder with the highest version. Exits if there is none."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    names = [name for name in names if name[0].isdigit() and name.startswith(prefix)]
    if not names:
        print("dotnet-sdk: not found", file=sys.stderr)
        sys.exit(127)
    name = max(names, key=lambda name: [*map(int, name.partition("-")[0].split("."))])
    return f"{folder}/{name}"


def run(dotnet: str, *arguments: str) -> None:
    """Never returns."""
    import ctypes  # not at the top, since arena imports this file to read C#'s table

    root = os.path.dirname(os.path.realpath(dotnet))
    if heap := os.environ.pop("ARENA_HEAP_MIB", ""):
        os.environ["DOTNET_GCHeapHardLimit"] = hex(int(heap) << 20)  # noqa: SIM112
    if sys.platform != "linux":
        from arena.builds.languages._shared import become  # whose imports would slow a start

        become([dotnet, *arguments])
    start = ctypes.CDLL(f"{newest(f'{root}/host/fxr')}/libhostfxr.so").hostfxr_main_startupinfo
    argv = (ctypes.c_char_p * (len(arguments) + 1))(*map(os.fsencode, (dotnet, *arguments)))
    # There is no dotnet.dll there, which tells the library that the arguments name the program.
    paths = [*map(os.fsencode, (f"{root}/dotnet", root, f"{root}/dotnet.dll"))]
    _thread.stack_size(_STACK_BYTES)
    _thread.start_new_thread(lambda: os._exit(start(len(argv), argv, *paths) & 0xFF), ())
    forever = _thread.allocate_lock()
    forever.acquire()
    forever.acquire()


if __name__ == "__main__":
    run(*sys.argv[1:])
