"""What the tests run on the other system. A request comes as JSON on stdin."""

import json
import os
import subprocess
import sys
from pathlib import Path


def commands(lines):
    """The exit status and all the output of each, in one process."""
    from click.testing import CliRunner

    from arena.cli.main import cli
    from arena.errors import ArenaError

    outcomes = []
    for line in lines:
        done = CliRunner().invoke(cli, line)
        if isinstance(error := done.exception, ArenaError):
            outcomes.append([error.exit_status, done.stdout, f"{done.stderr}{error}"])
        elif error and not isinstance(error, SystemExit):
            raise error
        else:
            outcomes.append([done.exit_code, done.stdout, done.stderr])
    return outcomes


def python_api(seed):
    from concurrent.futures import ThreadPoolExecutor

    from arena import api, env

    with ThreadPoolExecutor() as threads:
        players = [lambda turn: 0, "bots/mön bot"]
        game = threads.submit(api.play, players, seed=seed, sandbox="off").result()
    results = api.Results("results")
    position = results.position(next(results.games())["id"], 3)
    observation, _ = env.SoloEnv().reset(seed=1)
    views = game.view(0), position.view(0), observation.tolist()
    return results.leaderboard().to_dict()["games"], views


def faults(cases):
    """For each bot and its limits: the cause of its fault in one game, and its exit status."""
    from arena.builds import Program
    from arena.builds.launch import Launch
    from arena.catalogue import DEFAULT_RULES
    from arena.games.course import play_game
    from arena.limits import Limits
    from arena.referee.table import Conditions, Table
    from arena.sandbox import open_sandbox

    class FirstMove:
        def start_round(self, *_): ...
        def end_round(self, *_): ...
        def choose(self, _):
            return 0

    sandbox, found = open_sandbox("off"), {}
    for name, limits in cases.items():
        program = Program(Path.cwd(), Launch((sys.executable, "-S", f"{name}.py"), {}, (), ()))
        with Table([program], Conditions(DEFAULT_RULES, Limits(**limits), sandbox)) as table:
            bot = table.bot_players[0][0]
            bot.get_ready()
            play_game(DEFAULT_RULES, b"key", [bot, FirstMove()])
            found[name] = bot.forfeit and [bot.forfeit.cause, bot.forfeit.exit_status]
    return found


def programs():
    """What `Sandbox.run` makes of programs that builds start."""
    from arena.limits import Limits
    from arena.sandbox import Policy, open_sandbox

    def run(*argv, seconds=300, **env):
        policy = Policy(Path.cwd(), Limits(), env=env)
        status, output, exceeded = open_sandbox("off").run(argv, policy, seconds)
        return [status, output.decode().split(), exceeded]

    os.environ["SECRET"] = "ours"
    code = "import os, sys; print(ascii(sys.argv[1:]), os.getenv('SECRET'), os.environ['A'])"
    return {
        "missing": run("no-such-program"),
        "script": run("./mÿ script", "word"),
        "arguments": run(sys.executable, "-Sc", code, 'é"\\', "", A="b"),
        "late": run(sys.executable, "-Sc", "import time; time.sleep(300)", seconds=0.1),
    }


def files():
    """What one process can do while another holds a folder and an entry of the cache."""
    from arena import cache
    from arena.files import Busy, file_stem, locked
    from arena.submissions import read_submission

    os.environ["ARENA_CACHE"], os.environ["ARENA_CACHE_SIZE"] = os.path.abspath("cache"), "0"

    def attempts(held):
        read_submission(Path(held))
        cache.prune()
        try:
            with locked(Path("held").resolve(), wait=False):
                return ["free", len(list(Path("cache/sources").glob("*/")))]
        except Busy:
            return ["busy", len(list(Path("cache/sources").glob("*/")))]

    holding = (
        "from pathlib import Path; from arena import files, submissions\n"
        "with files.locked(Path('HELD')):\n"
        "    submissions.read_submission(Path('a.py')); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holding], **pipes) as other:
        other.stdout.readline()
        during = attempts("b.py")
        other.communicate(b"\n")
    problems = [read_submission(path).problem for path in sorted(Path().glob("*.zip"))]
    return during, attempts("c.py"), problems, file_stem("nul")


if __name__ == "__main__":
    os.environ["APPDATA"] = os.environ["XDG_CONFIG_HOME"] = os.environ["SETTINGS_HOME"]
    name, arguments = json.loads(sys.stdin.buffer.read())
    print(json.dumps(globals()[name](*arguments)))
