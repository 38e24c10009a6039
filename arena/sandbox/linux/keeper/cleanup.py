"""Remove a folder that a hostile program has filled."""

import os


def remove_tree(root: str) -> None:
    """Works at any depth and with any modes, and follows no link. The program must be dead."""
    try:
        os.rmdir(root)
        return
    except FileNotFoundError:
        return
    except OSError:
        os.chmod(root, 0o700)
    pending = [root]
    while pending:
        folder = pending.pop()
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                # Each folder is moved to the top before it is entered, so no path grows long.
                pending.append(os.path.join(root, os.urandom(8).hex()))
                os.chmod(entry.path, 0o700)
                os.rename(entry.path, pending[-1])
            else:
                os.unlink(entry.path)
        if folder != root:
            os.rmdir(folder)
    os.rmdir(root)
