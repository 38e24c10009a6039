// The games of the two bots that the address names, as in match.html#BOT/OPPONENT.
"use strict";

{
  const { make, byId, count, name } = arena;
  const FIRST_REPLAYS = 12;
  const sides = Number(byId("match").dataset.sides);
  const replayLink = (id) => `replay.html#game=${id}`;
  const idleHeading = byId("pair").textContent;
  let names = [];

  const outcomeText = (outcome) => {
    if (outcome === "t") return ["A tie"];
    if (outcome === "-") return ["Not played yet"];
    return [name(names[outcome === "w" ? 0 : 1]), sides === 2 ? " won" : " came ahead"];
  };

  const showScore = ({ verdict, tally }) => {
    byId("verdict").replaceChildren(name(names[0]), ` ${verdict}`);
    const parts = Object.entries(tally);
    byId("split").replaceChildren(
      ...parts
        .filter(([, number]) => number)
        .map(([outcome, number]) => make("span", { class: outcome, style: `flex:${number}` })),
    );
    byId("tally").replaceChildren(
      ...parts.map(([outcome, number]) => {
        const words = outcome === "t" ? ["Tied"] : outcomeText(outcome);
        const figure = make("b", {}, number.toLocaleString("en"));
        return make("span", { class: outcome }, ...words, " ", figure);
      }),
    );
  };

  const showReplays = (replays, most) => {
    const card = ({ id, outcome, moves, ending, usual }) =>
      make(
        "a",
        { class: `game ${outcome}`, href: replayLink(id) },
        make("strong", {}, ...outcomeText(outcome)),
        make("span", {}, count(moves, "move") + (ending && `, with a ${ending}`)),
        make("small", {}, usual ? id : `${id}, not their usual result`),
      );
    byId("replays").replaceChildren(...replays.slice(0, most).map((r) => make("li", {}, card(r))));
    byId("no-replays").hidden = replays.length > 0;
    byId("untypical").hidden = !replays.length || replays[0].usual;
    const more = byId("more");
    more.hidden = replays.length <= most;
    more.textContent = `Show all ${count(replays.length, "replay")}`;
    more.onclick = () => {
      showReplays(replays, Infinity);
      byId("replays").children[most].firstElementChild.focus();
    };
  };

  const showDeals = ({ outcomes, replays, tally }) => {
    const published = new Set(replays.map(({ id }) => id));
    const columns = [];
    let played = 0;
    for (const [lineup, letters] of outcomes) {
      [...letters].forEach((outcome, index) => {
        const id = `${lineup}-${Math.floor(index / sides)}-${index % sides}`;
        const href = published.has(id) ? replayLink(id) : null;
        const square = make("a", { class: outcome, href, tabindex: href && -1 });
        square.onpointerenter = () =>
          byId("square").replaceChildren(
            make("code", {}, id),
            ": ",
            make("b", {}, ...outcomeText(outcome)),
          );
        if (index % sides === 0) columns.push(make("div"));
        columns.at(-1).append(square);
        played += outcome !== "-";
      });
    }
    byId("deals").replaceChildren(...columns);
    byId("square").textContent = "Point at a square.";
    const games = tally.w + tally.t + tally.l;
    byId("shown").textContent = played < games ? `These are ${played} of their games.` : "";
  };

  /** The pair from the first bot's side, or null if the site has no such pair. */
  const loadPair = async (slugs) => {
    const { bots } = await arena.loadMatches("index");
    const [own, other] = slugs.map((wanted) => bots.findIndex(([slug]) => slug === wanted));
    if (!(own >= 0 && other >= 0)) return null;
    const { scores, against } = await arena.loadMatches(slugs[0]);
    if (against[other] === null) return null;
    // Their games are in the better bot's file, as that bot saw them.
    const games = await arena.loadMatches(bots[Math.min(own, other)][0]);
    const worse = Math.max(own, other);
    const turn = (letters) =>
      own === worse ? letters.replace(/[wl]/g, (letter) => (letter === "w" ? "l" : "w")) : letters;
    const replays = (games.replays[worse] ?? []).map(([id, outcome, moves, ending, usual]) => ({
      id,
      outcome: turn(outcome),
      moves,
      ending,
      usual,
    }));
    return {
      ...scores[against[other]],
      names: [bots[own][1], bots[other][1]],
      outcomes: Object.entries(games.outcomes[worse]).map(([id, letters]) => [id, turn(letters)]),
      replays: replays.sort((a, b) => b.usual - a.usual || a.ending.length - b.ending.length),
    };
  };

  const showOnly = (shown) => {
    for (const id of ["loading", "failed", "problem", "match"]) byId(id).hidden = id !== shown;
    byId("verdict").hidden = shown !== "match";
    byId("pair").textContent = idleHeading;
    arena.entitle(idleHeading);
  };

  const show = async () => {
    const address = location.hash;
    const slugs = address.slice(1).split("/");
    showOnly("loading");
    const match = await loadPair(slugs).catch(() => undefined);
    if (address !== location.hash) return;
    showOnly(match ? "match" : match === null ? "problem" : "failed");
    if (!match) return;
    names = match.names;
    const links = names.map((text, index) => arena.botLink(slugs[index], text));
    byId("pair").replaceChildren(links[0], make("i", {}, " against "), links[1]);
    arena.entitle(byId("pair").textContent);
    showScore(match);
    showReplays(match.replays, FIRST_REPLAYS);
    showDeals(match);
  };

  addEventListener("hashchange", show);
  show();
}
