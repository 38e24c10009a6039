"""File names for bots, whose own names can be any text."""

import re
from hashlib import sha256

_LONGEST = 50  # characters, of up to four bytes each


def file_stem(bot: str) -> str:
    """The name itself, if it is harmless. If not, a hash keeps what is left of it unique."""
    safe = re.sub(r"[^\w .+-]", "_", bot[:_LONGEST]).lstrip("_ .+-").rstrip(" .")
    if safe == bot:
        return bot
    return f"{safe or 'bot'}~{sha256(bot.encode()).hexdigest()[:12]}"
