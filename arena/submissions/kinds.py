"""What a file's first bytes say about it, and the repair of source text."""

import codecs
import re
import sys

from arena.submissions.names import MANIFEST, decode, suffix_of

_ELF = (b"\x7fELF",)
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe\0\0\0\x02")
_NATIVE = _MACH_O if sys.platform == "darwin" else _ELF
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

# Versions are hashes of repaired text, so these lists do not follow the configured languages.
_NEEDS_UTF_8 = frozenset({".py", ".java", ".rs", ".go"})
_SOURCES = {
    *_NEEDS_UTF_8,
    *(".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".mk", ".toml"),
    *(".pyw", ".js", ".mjs", ".cjs", ".pl", ".pm", ".rb", ".sh", ".bash"),
}
_SOURCE_NAMES = frozenset({MANIFEST, "makefile", "gnumakefile", "go.mod", "package.json"})


def is_native(head: bytes) -> bool:
    return head.startswith(_NATIVE)


def system_of(head: bytes) -> str | None:
    """The operating system that a program was compiled for."""
    if head.startswith(_ELF):
        return "Linux"
    if head.startswith(_MACH_O):
        return "macOS"
    return "Windows" if head.startswith(b"MZ") and b"\0" in head[:64] else None


def repair(path: str, data: bytes) -> bytes:
    """Source text as UTF-8 with LF line ends and no byte-order mark. Any other file as it is."""
    suffix = suffix_of(path)
    named = suffix in _SOURCES or path.rpartition("/")[2].lower() in _SOURCE_NAMES
    if not named and not data.startswith((b"#!", codecs.BOM_UTF8 + b"#!")):
        return data
    text = data
    if text.startswith(_UTF_16):
        text = text.decode("utf-16", errors="replace").encode()
    if b"\0" in text:  # a script that carries a binary payload
        return data
    text = text.removeprefix(codecs.BOM_UTF8)
    text = text.replace(b"\r\n" if b"\n" in text else b"\r", b"\n")
    if suffix in _NEEDS_UTF_8 and not text.isascii() and not _declares_encoding(text):
        text = decode(text).encode()
    return text


def _declares_encoding(text: bytes) -> bool:
    return re.match(rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*(?!(?i:utf))\w", text[:400]) is not None
