"""The program that learns the champion's weights."""

import re
import shutil
import subprocess

from tests.support import BOTS, ROOT, needs


@needs("g++")
def test_training_changes_the_weights_and_the_champion_accepts_them(tmp_path):
    champion = shutil.copytree(BOTS / "champion", tmp_path / "champion")
    weights, trainer = champion / "weights.inc", tmp_path / "train"
    source = ROOT / "benchmarks/train_champion.cpp"
    subprocess.run(["g++", "-std=c++17", "-O1", "-I", champion, source, "-o", trainer], check=True)

    untrained, trained = (subprocess.check_output([trainer, n], text=True) for n in ("1", "400"))
    assert trained != untrained

    def shape(text):
        return re.sub(r"//.*|[-\d\s]", "", text)

    assert shape(trained) == shape(weights.read_text())
    weights.write_text(trained)
    subprocess.run(["g++", "-std=c++17", "-fsyntax-only", champion / "main.cpp"], check=True)
