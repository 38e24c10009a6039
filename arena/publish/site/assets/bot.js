// The parts of a bot's page that are made in the browser.
"use strict";

// Only the browser knows where the site is hosted, which the badge's Markdown must say.
if (location.protocol !== "file:") {
  const snippet = arena.byId("snippet");
  const page = location.origin + location.pathname;
  const badge = `![${snippet.dataset.game} rating](${arena.byId("badge").src})`;
  snippet.firstElementChild.textContent = `[${badge}](${page})`;
  snippet.hidden = false;
}

// In a large field the page comes with only a few opponents. The others' rows are copies of theirs.
if (arena.byId("everyone")) {
  const [button, section] = ["everyone", "opponents"].map(arena.byId);
  const body = section.querySelector("tbody");

  const rowFor = ([slug, name], { shares: [low, score, high], tally, lean }) => {
    const row = body.rows[0].cloneNode(true);
    const [opponent, share, plot, ...counts] = [...row.cells].map((c) => c.firstElementChild ?? c);
    opponent.href = `${arena.root}bot/${slug}.html`;
    opponent.replaceChildren(arena.name(name));
    share.textContent = score;
    plot.className = `interval ${lean}`;
    plot.setAttribute("aria-label", `${low} to ${high}`);
    plot.style.cssText = `--low:${low};--mu:${score};--high:${high}`;
    [tally.w, tally.t, tally.l, tally.w + tally.t + tally.l].forEach((number, index) => {
      counts[index].firstChild.textContent = number.toLocaleString("en");
    });
    counts.at(-1).hash = `${section.dataset.bot}/${slug}`;
    return row;
  };

  button.hidden = false;
  button.onclick = async () => {
    try {
      const files = ["index", section.dataset.bot].map(arena.loadMatches);
      const [{ bots }, { scores, against }] = await Promise.all(files);
      const met = (bot, at) => (against[at] === null ? [] : rowFor(bot, scores[against[at]]));
      body.replaceChildren(...bots.flatMap(met));
      section.querySelector("h2").textContent = "By opponent";
      button.parentElement.remove();
      body.querySelector("a").focus();
    } catch {
      arena.byId("trouble").textContent = "They could not be loaded. Reload the page.";
    }
  };
}
