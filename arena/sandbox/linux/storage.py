"""How much memory and disk a program holds, including what does not show at first sight."""

import ctypes
import errno
import os
import stat
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from arena.sandbox.linux.keeper.kernel import call, children, proc_number, read_proc
from arena.sandbox.linux.keeper.syscalls import NUMBERS
from arena.sandbox.linux.threads import Threads, is_forking

ThreadIds = dict[int, list[int]]  # thread ids, by process

ENTRY_BYTES = 4096  # the least that a file or folder counts for
_BUFFER_BYTES = {stat.S_IFIFO: 64 << 10, stat.S_IFSOCK: 256 << 10}
_UNMEASURABLE = 1 << 40
_UNREACHABLE = (errno.EACCES, errno.ENAMETOOLONG, errno.ELOOP)
_SAME_MEMORY = 1  # KCMP_VM
_SYSINFO_BYTES, _SHARED_AT = 112, 48  # on 64-bit machines, where its unit is one byte
_DELETED = b" (deleted)\n"


class Hidden(NamedTuple):
    memory: int
    disk: int


def folder_bytes(folders: list[str], ceiling: int) -> int:
    """The space taken in the folders. Counting stops once it has passed the ceiling."""
    total = 0
    pending = list(folders)
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        found = entry.stat(follow_symlinks=False)
                        total += max(ENTRY_BYTES, _space(found) // max(1, found.st_nlink))
                        if stat.S_ISDIR(found.st_mode):
                            pending.append(entry.path)
                    if total > ceiling:
                        return total
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if error.errno not in _UNREACHABLE:
                raise
            return ceiling + 1  # a locked or bottomless folder could hold anything
    return total


def resident_bytes(by_process: ThreadIds, ceiling: int, threads: Threads) -> int:
    sizes = _sizes(by_process, threads)
    total = sum(sizes.values())
    if total <= ceiling or len(sizes) == 1:
        return total
    # Before a program is blamed, take the slow way that counts a shared page once. If need be take
    # it twice, since a process that ends midway changes the shares of the others.
    total = _proportional_bytes(by_process, threads)
    return total if total <= ceiling else min(total, _proportional_bytes(by_process, threads))


def hidden_bytes(
    by_process: ThreadIds, writable: list[str], threads: Threads, new_shared: int
) -> Hidden:
    """Page tables, shared memory, buffers, and files that are deleted but still held.

    `new_shared` is how much the whole machine's shared memory has grown since the program started.
    """
    memory = shared_resident = touched = 0
    buffers: dict[int, int] = {}  # these three by inode
    shared: dict[int, int] = {}
    deleted: dict[int, int] = {}
    folders = tuple(os.fsencode(folder) + b"/" for folder in writable)
    for tid in _sizes(by_process, threads):
        status = read_proc(f"/proc/{tid}/status")
        memory += (proc_number(status, b"VmPTE") + proc_number(status, b"VmSwap")) << 10
        shared_resident += proc_number(status, b"RssShmem") << 10
        touched += threads.touched(tid)
        try:
            for found in _open_files(tid):
                if size := _BUFFER_BYTES.get(stat.S_IFMT(found.st_mode)):
                    buffers[found.st_ino] = size
                elif found.st_nlink == 0:
                    deleted[found.st_ino] = max(ENTRY_BYTES, _space(found))
            for path, inode, extent in _deleted_mappings(tid):
                if path.startswith(folders):
                    deleted[inode] = max(deleted.get(inode, 0), extent)
                elif path.startswith(b"/dev/zero"):
                    shared[inode] = max(shared.get(inode, 0), extent)
        except (FileNotFoundError, ProcessLookupError):
            continue
        except PermissionError:
            if threads.resident(tid):  # not merely exiting: it has made itself unreadable
                return Hidden(memory, _UNMEASURABLE)
    # A shared page stays in memory when it is dropped from the page table. Those that were never
    # touched take none. Only root can count the rest, so the least of three bounds stands in.
    dropped = min(sum(shared.values()), touched, new_shared) - shared_resident
    memory += sum(buffers.values()) + max(0, dropped)
    return Hidden(memory, sum(deleted.values()))


def machine_shared_bytes() -> int:
    """Shmem of /proc/meminfo, at a tenth of the cost."""
    info = ctypes.create_string_buffer(_SYSINFO_BYTES)
    call("sysinfo", info)
    return int(struct.unpack_from("Q", info, _SHARED_AT)[0])


def _space(found: os.stat_result) -> int:
    # Some file systems count blocks only when they come to write them.
    return max(found.st_blocks * 512, found.st_size)


def _sizes(by_process: ThreadIds, threads: Threads) -> dict[int, int]:
    """Each process's resident bytes, by a living thread of it. Its first may have exited."""
    sizes = {}
    for tids in by_process.values():
        for tid in tids:
            if size := threads.resident(tid):
                sizes[tid] = size
                break
    return sizes


def _proportional_bytes(by_process: ThreadIds, threads: Threads) -> int:
    tids = [tid for tids in by_process.values() for tid in tids]
    borrowers = {child for tid in tids for child in children(tid)[-1:] if _borrows(child, tid)}
    return sum(_share(tid, threads) for tid in _sizes(by_process, threads) if tid not in borrowers)


def _borrows(child: int, parent: int) -> bool:
    """Between vfork and exec, a child has no memory but its parent's."""
    try:
        return bool(NUMBERS) and call("kcmp", child, parent, _SAME_MEMORY, 0, 0) == 0
    except OSError:  # containers often refuse the call
        return is_forking(parent)


def _share(tid: int, threads: Threads) -> int:
    if rollup := read_proc(f"/proc/{tid}/smaps_rollup"):
        return proc_number(rollup, b"Pss") << 10
    return threads.resident(tid)


def _open_files(tid: int) -> Iterator[os.stat_result]:
    for name in os.listdir(f"/proc/{tid}/fd"):
        with suppress(FileNotFoundError):
            yield os.stat(f"/proc/{tid}/fd/{name}")


def _deleted_mappings(tid: int) -> Iterator[tuple[bytes, int, int]]:
    """For each: the path, the inode, and how far into the file the mapping reaches."""
    with open(f"/proc/{tid}/maps", "rb") as mappings:
        for line in mappings:
            if line.endswith(_DELETED):
                addresses, _, offset, _, inode, path = line.split(None, 5)
                start, end = (int(address, 16) for address in addresses.split(b"-"))
                yield path, int(inode), int(offset, 16) + end - start
