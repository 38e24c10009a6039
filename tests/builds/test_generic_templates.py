"""The starters for games other than Palace."""

import json
import re

import pytest

from arena.builds.entry.starters import is_untouched_starter
from arena.templates import MAIN_FILES, create_bot
from tests.builds.test_templates import EACH_TEMPLATE, PRINT
from tests.submissions.handins import built, converse

TEXT = 'a"]},:\\n\n\t/é€😀\\'
VIEW = {
    "legal": "\u2028\u2029\x85\x00\x1f" + "é" * 100_000,
    "deep": json.loads("[" * 80 + "{}" + "]" * 80),
    TEXT[:-1]: 0,
    TEXT: [None, TEXT, -1.5e-7, {}],
}
LEGAL = [TEXT, [1, [], None], -3, {"id": 7, "type": "end"}, None, 0.5, False]

# Each holds. K stands for TEXT, as a key and as a value.
FACTS = {
    "python": """turn.view[K][1] == K; turn.view[K][2] == -1.5e-7; turn.view[K][0] is None
        turn.legal[2] == -3; turn.seat == 1; game.hello.rules["size"] == 5
        game.end.places[0] == 2""",
    "javascript": """turn.view[K][1] === K; turn.view[K][2] === -1.5e-7; turn.view[K][0] === null
        turn.legal[2] === -3; turn.seat === 1; game.hello.rules.size === 5
        game.end.places[0] === 2""",
    "c": """json_is(json_at(json_get(turn->view, K), 1), K)
        (json_text(turn->legal + 1, (text), 99), !strcmp(text, K))
        json_double(json_at(json_get(turn->view, K), 2)) == -1.5e-7
        json_is_null(json_at(json_get(turn->view, K), 0)); json_int(json_at(turn->legal, 2)) == -3
        turn->seat == 1; json_int(json_get(json_get(game->hello, "rules"), "size")) == 5
        json_int(json_at(json_get(game->end, "places"), 0)) == 2""",
    "cpp": """turn.view[K][1].text() == K; turn.view[K][2].real() == -1.5e-7
        turn.view[K][0].source() == "null"; turn.view.keys()[3] == K; turn.legal[2].integer() == -3
        turn.seat == 1; game.hello["rules"]["size"].integer() == 5
        game.end["places"][0].integer() == 2""",
    "rust": """turn.view.member(K).items()[1].read::<String>() == K
        turn.view.get::<Vec<f64>>(K)[2] == -1.5e-7; turn.view.get::<Vec<Option<i64>>>(K)[0] == None
        turn.view.read::<std::collections::BTreeMap<String, i32>>().contains_key(K)
        turn.legal[2].read::<i32>() == -3; turn.seat == 1
        game.hello.member("rules").get::<i32>("size") == 5
        game.end.get::<Vec<u8>>("places")[0] == 2""",
    "java": """turn.view.get(K).get(1).text().equals(K); turn.view.get(K).get(2).real() == -1.5e-7
        turn.view.get(K).get(0).toString().equals("null"); turn.view.keys().get(3).equals(K)
        turn.legal.get(2).integer() == -3; turn.seat == 1
        game.hello.get("rules").get("size").integer() == 5
        game.end.get("places").get(0).integer() == 2""",
    "kotlin": """turn.view[K][1].text() == K; turn.view[K][2].real() == -1.5e-7
        turn.view[K][0].value == null; turn.view.members().keys.last() == K
        turn.legal[2].int() == -3; turn.seat == 1; game.hello["rules"]["size"].int() == 5
        game.end!!["places"][0].int() == 2""",
    "go": """turn.View.(map[string]any)[K].([]any)[1] == K; turn.Legal[2] == -3.0; turn.Seat == 1
        game.Hello["rules"].(map[string]any)["size"] == 5.0
        game.End["places"].([]any)[0] == 2.0""",
    "csharp": """turn.View.GetProperty(K)[1].GetString() == K; turn.Legal[2].GetInt32() == -3
        turn.Seat == 1; game.Hello.GetProperty("rules").GetProperty("size").GetInt32() == 5
        game.End?.GetProperty("places")[0].GetInt32() == 2""",
}
FACTS["typescript"] = FACTS["javascript"]


@pytest.mark.parametrize("language", EACH_TEMPLATE)
def test_a_starter_reads_any_json_and_its_dice_follow_the_seed(tmp_path, language):
    facts = re.split(
        r"[;\n]\s*", FACTS[language].replace("K", json.dumps(TEXT, ensure_ascii=False))
    )
    prints = [PRINT[language].format(f"({fact})", format="%d", cast="") for fact in facts]
    main = create_bot(tmp_path / "bot", language, generic=True)
    lines = main.read_text().split("\n")
    (at,) = (i for i, line in enumerate(lines) if re.search(r"(?i) choose\(.*turn.*[{:)]$", line))
    at += lines[at + 1].strip() == "{"
    lines[at + 1 : at + 1] = ["char text[99];"] * (language == "c") + prints
    main.write_text("\n".join(lines), encoding="utf-8")

    messages = [
        {"type": "hello", "id": 0, "game": "odd", "seats": 2, "rules": {"size": 5}},
        {"type": "end", "places": [2, 1]},
        {"type": "ping", "id": 0},
    ]
    for seed in (2**31 - 1, 5, 2**31 - 1):
        messages.append({"type": "start", "seat": 1, "seed": seed})
        turn = {"type": "turn", "id": 2_000_000, "seat": 1, "view": VIEW, "legal": LEGAL}
        messages += [turn] * 2 + [turn | {"view": VIEW | {"legal": ""}}] * 68
    sent = "".join(
        json.dumps(message, separators=",:", ensure_ascii=number % 2) + "\n"
        for number, message in enumerate(messages)
    )
    out, log = converse(built(main.parent), sent.encode())
    assert log.lower().replace("true", "1").split() == ["1"] * len(facts) * 210
    assert out.replace(" ", "").startswith('{"id":0}\n{"id":0}\n{"id":2000000,"move":')
    moves = [json.loads(line)["move"] for line in out.splitlines()[2:]]
    assert moves[:70] == moves[140:] != moves[70:140]
    assert set(moves) == set(range(len(LEGAL)))


@pytest.mark.parametrize("language", MAIN_FILES)
def test_an_untouched_starter_is_known(tmp_path, language):
    main = create_bot(tmp_path / "bot", language, generic=True)
    assert is_untouched_starter(main)
    main.write_text(main.read_text().replace("at random", "well"))
    assert not is_untouched_starter(main)
