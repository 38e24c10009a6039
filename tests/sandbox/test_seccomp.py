"""The filter, run on an interpreter, so that the other machine's is checked too."""

import re
import struct
import subprocess

import pytest

from arena.sandbox.linux import seccomp
from arena.sandbox.linux.keeper.interference import INHERITED_LIMITS
from arena.sandbox.linux.keeper.syscalls import LAST_REVIEWED, MACHINES, NUMBERS, numbers
from tests.support import needs


def judge(machine, number, arguments=(), architecture=None):
    """The verdict, and whether an argument was needed to reach it."""
    code = seccomp.program(machine, landlock_abi=1)
    instructions = list(struct.iter_unpack("HBBI", code))
    architecture = architecture or seccomp.ARCHITECTURES[machine]
    data = struct.pack("II7Q", number, architecture, 0, *[*arguments, 0, 0, 0, 0, 0, 0][:6])
    position = value = 0
    looked = False
    while True:
        operation, if_true, if_false, operand = instructions[position]
        position += 1
        if operation == 0x06:
            return operand, looked
        if operation == 0x20:
            (value,) = struct.unpack_from("I", data, operand)
            looked |= operand >= 16
        elif operation == 0x54:
            value &= operand
        else:
            holds = {0x15: value == operand, 0x25: value > operand}[operation]
            position += if_true if holds else if_false


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize(
    ("name", "arguments", "verdict"),
    [
        ("socket", (2, 1), seccomp.DENY),
        ("socketpair", (1, 1 | 0x80000), seccomp.ALLOW),
        ("socketpair", (1, 2), seccomp.DENY),
        ("socketpair", (1, 3), seccomp.DENY),  # raw, which a unix socket takes for datagram
        ("socketpair", (30, 1), seccomp.DENY),
        ("clone", (17,), seccomp.ALLOW),
        ("clone", (0x3D0F00,), seccomp.ALLOW),  # a POSIX thread
        ("clone", (0x3D0B00,), seccomp.DENY),  # the same, with files of its own
        ("clone", (0x10000000 | 17,), seccomp.DENY),  # a user namespace
        ("clone", (0x800000 | 17,), seccomp.DENY),  # untraced
        ("clone", (0x4000 | 17,), seccomp.DENY),  # vfork, but with its own memory
        ("clone3", (), seccomp.ABSENT),
        ("clone", (9,), seccomp.DENY),  # a child whose exit kills its parent
        ("prlimit64", (0, 3), seccomp.ALLOW),
        ("prlimit64", (0, 0), seccomp.ASK_KEEPER),  # CPU time, which ends in SIGKILL
        ("prlimit64", (7,), seccomp.DENY),
        ("fcntl", (3, 8), seccomp.DENY),  # F_SETOWN, a way to send signals
        ("prctl", (1 << 32 | 4,), seccomp.DENY),  # the kernel ignores the high half
        ("openat", (0, 0, 0x241), seccomp.ALLOW),
        ("openat", (0, 0, 0x200), seccomp.DENY),
        ("fchmodat", (), seccomp.ASK_KEEPER),
        ("kill", (), seccomp.ASK_KEEPER),
    ],
)
def test_verdicts(machine, name, arguments, verdict):
    assert judge(machine, numbers(machine)[name], arguments)[0] == verdict


@pytest.mark.parametrize("machine", MACHINES)
def test_other_calls_pass_by_their_number_alone(machine):
    known = numbers(machine)
    unlisted = set(range(LAST_REVIEWED + 1)) - set(known.values())
    assert {judge(machine, n) for n in [known["read"], *unlisted]} == {(seccomp.ALLOW, False)}


@pytest.mark.parametrize("machine", MACHINES)
def test_unknown_calls_are_absent(machine):
    assert judge(machine, LAST_REVIEWED + 1)[0] == seccomp.ABSENT
    assert judge(machine, 0x40000000)[0] == seccomp.ABSENT
    assert judge(machine, 0, architecture=0x40000003)[0] == seccomp.ABSENT


def test_no_rule_names_a_call_that_the_table_lacks():
    rules = seccomp._rules()
    seccomp._guard(rules, 1)
    seccomp._watch(rules, tuple(INHERITED_LIMITS))
    assert rules.keys() <= numbers("x86_64").keys()


@pytest.mark.parametrize("machine", MACHINES)
def test_every_call_finds_its_own_rule(machine):
    rules, known = seccomp._rules(), numbers(machine)
    seccomp._guard(rules, 1)
    seccomp._watch(rules, ())
    for name in rules.keys() & known.keys():
        cases, otherwise = rules[name]
        for value in {0, 12345, *(value for case in cases for value in case.values)}:
            holding = (c.verdict for c in cases if (value & c.mask in c.values) != c.unless)
            assert judge(machine, known[name], [value] * 6)[0] == next(holding, otherwise), name


@needs("gcc")
def test_the_numbers_are_the_kernels(linux):
    source = "#include <asm/unistd.h>\n" + "".join(f'"{name}" __NR_{name}\n' for name in NUMBERS)
    text = subprocess.check_output(["gcc", "-E", "-P", "-"], input=source, text=True)
    defined = {name: int(number) for name, number in re.findall(r'"(\w+)" (\d+)', text)}
    assert len(defined) > 90
    assert defined.items() <= NUMBERS.items()
