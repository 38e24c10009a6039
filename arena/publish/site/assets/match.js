// The games of the two bots that the address names, as in match.html#ada/bob.
"use strict";

{
  const { make, byId, count, name } = arena;
  const FIRST_REPLAYS = 12;
  const sides = Number(byId("match").dataset.sides);
  const replayLink = (id) => `replay.html#game=${id}`;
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
    const card = ([id, outcome, moves, ending]) =>
      make(
        "a",
        { class: `game ${outcome}`, href: replayLink(id) },
        make("strong", {}, ...outcomeText(outcome)),
        make("span", {}, count(moves, "move") + (ending && `, with a ${ending}`)),
        make("small", {}, id),
      );
    byId("replays").replaceChildren(...replays.slice(0, most).map((r) => make("li", {}, card(r))));
    byId("no-replays").hidden = replays.length > 0;
    const more = byId("more");
    more.hidden = replays.length <= most;
    more.textContent = `Show all ${count(replays.length, "replay")}`;
    more.onclick = () => {
      showReplays(replays, Infinity);
      byId("replays").children[most].firstElementChild.focus();
    };
  };

  const showDeals = ({ outcomes, replays, tally }) => {
    const published = new Set(replays.map(([id]) => id));
    const columns = [];
    let played = 0;
    for (const [lineup, letters] of Object.entries(outcomes)) {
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

  const show = async () => {
    const address = location.hash;
    const slugs = address.slice(1).split("/");
    const bot = await arena.load("matches", slugs[0]);
    if (address !== location.hash) return;
    const match = bot && Object.hasOwn(bot.opponents, slugs[1]) && bot.opponents[slugs[1]];
    byId("problem").hidden = Boolean(match);
    byId("match").hidden = byId("verdict").hidden = !match;
    if (!match) return;
    names = [bot.name, match.name];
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
