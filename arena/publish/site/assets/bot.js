// Only the browser knows where the site is hosted, so the badge's Markdown is made here.
"use strict";

if (location.protocol !== "file:") {
  const snippet = arena.byId("snippet");
  const page = location.origin + location.pathname;
  snippet.firstElementChild.textContent = `[![Palace rating](${arena.byId("badge").src})](${page})`;
  snippet.hidden = false;
}
