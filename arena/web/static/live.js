// Keeps a page up to date by asking for it again, and replacing the parts that have changed.
// On the server's own pages, those are the elements with `data-live` and an id.
"use strict";

{
  let quickMs = 1000; // while a part has `data-busy`
  const SLOW_MS = 5000;
  const CONTROLS = "a, button, summary, [tabindex]";

  const isBoard = document.querySelector("#leaderboard, #badge") !== null; // or a bot's page
  const selectors = isBoard
    ? [".hero", "#main", "footer"]
    : [...document.querySelectorAll("[data-live]")].map((part) => `#${part.id}`);

  /** Without the form tokens, which differ each time. */
  const markupOf = (part) => part.outerHTML.replaceAll(/(csrfmiddlewaretoken" value=")\w+/g, "$1");
  const shown = new Map(selectors.map((one) => [one, markupOf(document.querySelector(one))]));
  let etag = "";

  /** Whether replacing it would throw away something that the reader is in the middle of. */
  const isInUse = (part) =>
    part.querySelector("input:focus, select:focus, textarea:focus") ||
    [...part.querySelectorAll("[type=file]")].some((input) => input.files.length) ||
    (!getSelection().isCollapsed && getSelection().containsNode(part, true));

  /** The board's scripts work on the elements that they find, so they have to run again. */
  const runAgain = async (old) => {
    const script = Object.assign(document.createElement("script"), { src: old.src });
    await new Promise((settle) => {
      script.onload = script.onerror = settle;
      old.replaceWith(script);
    });
  };

  const update = async (part, fresh) => {
    const all = (selector) => [...part.querySelectorAll(selector)];
    const focused = all(CONTROLS).indexOf(document.activeElement);
    const scrolled = all(".scroll").map((box) => box.scrollLeft);
    const opened = all("details").map((details) => details.open);
    part.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
    part.replaceChildren(...fresh.childNodes); // the part stays, for a screen reader's sake
    if (part.id === "main") {
      for (const name of all("bdi")) name.replaceChildren(...arena.breakable(name.textContent));
      const own = document.querySelectorAll("[src*='/leaderboard.js'], [src*='/bot.js']");
      await Promise.all([...own].map(runAgain));
    }
    all("details").forEach((details, at) => (details.open = opened[at] ?? details.open));
    all(".scroll").forEach((box, at) => (box.scrollLeft = scrolled[at] ?? 0));
    all(CONTROLS)[focused]?.focus({ preventScroll: true });
  };

  const refresh = async () => {
    const headers = { "X-Polling": "1", "If-None-Match": etag };
    const answer = await fetch(location.href, { headers, cache: "no-store", redirect: "manual" });
    if (answer.status !== 200) return;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (!selectors.every((one) => page.querySelector(one))) return location.reload();
    etag = answer.headers.get("ETag") ?? "";
    Object.assign(document.body.dataset, page.body.dataset);
    for (const selector of selectors) {
      const [part, fresh] = [document, page].map((root) => root.querySelector(selector));
      if (markupOf(fresh) === shown.get(selector)) continue;
      if (isInUse(part)) {
        etag = ""; // so as to be sent it again
      } else {
        shown.set(selector, markupOf(fresh));
        await update(part, fresh);
      }
    }
  };

  const poll = () => {
    const next = async () => {
      if (!document.hidden) await refresh().catch(() => {}); // the server may be restarting
      poll();
    };
    setTimeout(next, document.querySelector("[data-busy]") ? quickMs : SLOW_MS);
    // A long wait means a long queue, whose checks need the cores more than these requests do.
    quickMs = Math.min(quickMs * 1.1, SLOW_MS);
  };
  if (selectors.length) poll();
}
