// Loads the results between bots, as scripts.py wrote them.
"use strict";

/** `matches/NAME.js`. Throws if that fails, or if the site has changed since this page came. */
arena.loadMatches = async (name) => {
  const data = await arena.unpack(await arena.load("matches", name));
  if (data.stamp !== document.body.dataset.cacheKey) throw new Error("The site has changed.");
  return data;
};
