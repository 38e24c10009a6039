import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.decoding import decode, without_fence
from arena.errors import UsageError
from arena.tomlfile import read_toml


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf_8_is_never_misread(text):
    assert decode(text.encode()) == decode(text.encode("utf-8-sig")) == text


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(("Élève Un", name) for name in ("cp1252", "utf-16", "utf-16-be", "utf-32")),
        *((name, "cp1252") for name in ("Åsa", "Straße", "Niño")),
        ("Студент Один", "cp1251"),
        ("Uczeń Pierwszy, Łódź", "cp1250"),
        ("学生の名前", "cp932"),
    ],
)
def test_other_encodings(word, encoding):
    text = f"id,name\n1,{word}\n"
    assert decode(text.encode(encoding)) == text


def test_a_fence_is_skipped_only_around_the_whole():
    assert without_fence("\n```csv\r\na,b\r\n```\r\n\r\n") == "\n\r\na,b\r\n"
    assert without_fence(text := 'a,"\n```\nb\n```\n"') == text


def test_a_pasted_toml_file_keeps_its_line_numbers(tmp_path):
    (path := tmp_path / "arena.toml").write_text("```toml\ndeals = 2\n```\n")
    assert read_toml(path).table == {"deals": 2}
    path.write_text("```toml\ndeals = 2\nseats 3\n```\n")
    with pytest.raises(UsageError, match="line 3"):
        read_toml(path)


def test_utf_8_does_not_wait_for_the_library():
    code = "import sys, arena.decoding as d; d.decode(b'a'); sys.exit('chardet' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
