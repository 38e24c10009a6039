"""Ordinary programs still work."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy
import pytest

from tests.sandbox.scenarios import observe, policy, python, sandbox_named
from tests.support import needs

GO = """package main
import "os/exec"
func main() { said, _ := exec.Command("echo", "ok").Output(); print(string(said)) }
"""
JAVA = """class A { public static void main(String[] arguments) throws Exception {
    new ProcessBuilder("echo", "ok").inheritIO().start().waitFor();
} }"""
RUST = 'fn main() { std::process::Command::new("echo").arg("ok").status().unwrap(); }'
C = '#include <stdio.h>\nint main() { puts("ok"); }'
NODE = "process.stdout.write(require('child_process').execSync('echo ok'))"
# program: (file, source, build, run)
PROGRAMS = {
    "make": ("a.c", C, "make -s a && cp -p a b && chmod u+x b && touch b", "./b"),
    "g++": ("a.cpp", C, "g++ a.cpp", "./a.out"),
    "rustc": ("a.rs", RUST, "rustc a.rs", "./a"),
    "go": ("a.go", GO, "go build a.go", "./a"),
    "javac": ("A.java", JAVA, "javac -J-XX:TieredStopAtLevel=1 A.java", "java A"),
    "node": ("a.js", NODE, "true", "node a.js"),
    "ruby": ("a.rb", "Thread.new { print `echo ok` }.join", "true", "ruby a.rb"),
    "perl": ("a.pl", "use strict; print `echo ok`", "true", "perl a.pl"),
    "bash": ("a.sh", "cat < <(cat <<<ok) >/dev/stdout", "true", "bash a.sh"),
}


def home_of(program):
    if program == "rustc":
        return Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    return Path(shutil.which(program)).resolve().parents[1]


def case(program):
    slow = [pytest.mark.slow] if program in ("rustc", "go", "javac") else []
    return pytest.param(program, marks=[needs(program), *slow])


@pytest.mark.parametrize("program", [*map(case, PROGRAMS)])
def test_a_program_builds_and_runs(backend, tmp_path, program):
    name, source, build, run = PROGRAMS[program]
    (tmp_path / name).write_text(source)
    home = home_of(program)
    rules = policy(tmp_path, memory=2000, disk=500, processes=100)
    rules = replace(rules, readable=(home,), env={"PATH": f"{home}/bin:/usr/bin:/bin"})
    sandbox = sandbox_named(backend)
    assert sandbox.run(["sh", "-c", build], replace(rules, writable=True), 120) == (0, b"", None)
    assert sandbox.run(run.split(), rules, 120) == (0, b"ok\n", None)


def test_numpy_works(backend, tmp_path):
    packages = Path(numpy.__file__).parents[1]
    code = (
        f"sys.path.append({str(packages)!r}); import numpy; print(numpy.linalg.det(numpy.eye(99)))"
    )
    rules = policy(tmp_path)
    rules = replace(rules, readable=(*rules.readable, packages))
    assert sandbox_named(backend).run(python(code), rules, 60) == (0, b"1.0\n", None)


def test_threads_children_pipes_and_signals_work(account, backend):
    code = """
        import multiprocessing, subprocess, threading
        ours, theirs = multiprocessing.Pipe()
        child = multiprocessing.get_context("fork").Process(target=theirs.send, args=["pair"])
        child.start()
        print(ours.recv())
        sleeper = subprocess.Popen(["sleep", "60"])
        sleeper.send_signal(signal.SIGSTOP)
        print(os.WIFSTOPPED(os.waitpid(sleeper.pid, os.WUNTRACED)[1]))
        sleeper.send_signal(signal.SIGCONT)
        sleeper.terminate()
        print(sleeper.wait())
        threading.Thread(target=os.execv, args=["/bin/echo", ["echo", "exec"]]).start()
        time.sleep(60)
    """
    seen = account(observe, backend, code)
    assert (seen["lines"], seen["errors"], seen["status"]) == (
        ["pair", "True", "-15", "exec"],
        "",
        0,
    )
