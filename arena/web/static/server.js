// Keeps the parts of a page that have `data-live` and an id up to date, and helps with uploads.
// Every page works without it.
"use strict";

{
  const QUICK_MS = 1000; // while a part has `data-busy`
  const SLOW_MS = 5000;

  /** Without the form tokens, which differ each time. */
  const markupOf = (part) => part.outerHTML.replaceAll(/(csrfmiddlewaretoken" value=")\w+/g, "$1");
  const liveParts = () => [...document.querySelectorAll("[data-live]")];
  const shown = new Map(liveParts().map((part) => [part.id, markupOf(part)]));
  let etag = "";

  /** Whether replacing it would throw away something that the reader is in the middle of. */
  const isInUse = (part) =>
    part.querySelector("input:focus, select:focus, textarea:focus") ||
    [...part.querySelectorAll("[type=file]")].some((input) => input.files.length) ||
    (!getSelection().isCollapsed && getSelection().containsNode(part, true));

  const update = (part, fresh) => {
    const focused = [...part.querySelectorAll("a, button")].indexOf(document.activeElement);
    shown.set(part.id, markupOf(fresh));
    part.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
    part.replaceChildren(...fresh.childNodes); // the part stays, for a screen reader's sake
    part.querySelectorAll("a, button")[focused]?.focus({ preventScroll: true });
  };

  const refresh = async () => {
    const headers = { "X-Polling": "1", "If-None-Match": etag };
    const answer = await fetch(location.href, { headers, cache: "no-store", redirect: "manual" });
    if (answer.status !== 200) return;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    etag = answer.headers.get("ETag") ?? "";
    for (const part of liveParts()) {
      const fresh = page.getElementById(part.id);
      if (!fresh || markupOf(fresh) === shown.get(part.id)) continue;
      if (isInUse(part)) etag = "";
      else update(part, fresh);
    }
  };

  const poll = () => {
    const next = async () => {
      if (!document.hidden) await refresh().catch(() => {}); // the server may be restarting
      poll();
    };
    setTimeout(next, document.querySelector("[data-busy]") ? QUICK_MS : SLOW_MS);
  };
  if (shown.size) poll();

  addEventListener("change", ({ target }) => {
    if (!target.matches("[data-most]")) return;
    const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
    target.setCustomValidity(size > target.dataset.most ? target.dataset.tooLarge : "");
    target.reportValidity();
  });

  // A second click on a slow upload would use up the quota twice.
  addEventListener("submit", (event) => {
    if (!event.target.querySelector("[data-most]")) return;
    if (event.target.ariaBusy) event.preventDefault();
    event.target.ariaBusy = "true";
    setTimeout(() => (event.target.ariaBusy = null), SLOW_MS);
  });
}
