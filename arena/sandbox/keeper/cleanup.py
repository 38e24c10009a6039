"""Remove a folder that a hostile program has filled."""

import os


def remove_tree(root: str) -> None:
    """Works at any depth and with any modes, and follows no link. The program must be dead."""
    try:
        os.rmdir(root)
    except FileNotFoundError:
        return
    except OSError:
        os.chmod(root, 0o700)
        _empty(root)
        os.rmdir(root)


def _empty(root: str) -> None:
    # Each folder is moved up to one level before it is entered, so no path grows long.
    flat = os.path.join(root, os.urandom(8).hex())
    os.mkdir(flat)
    pending = [root]
    moved = 0
    while pending:
        folder = pending.pop()
        for entry in list(os.scandir(folder)):
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry.path)
            elif entry.path != flat:
                moved += 1
                pending.append(os.path.join(flat, str(moved)))
                os.chmod(entry.path, 0o700)
                os.rename(entry.path, pending[-1])
        if folder != root:
            os.rmdir(folder)
    os.rmdir(flat)
