// What the pages' scripts share. These are classic scripts, since file:// allows no modules.
"use strict";

const arena = {
  /** A new element. Strings among the children become text, never markup. */
  make(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value !== null) element.setAttribute(name, value);
    }
    element.append(...children.filter((child) => child !== null));
    return element;
  },

  byId: (id) => document.getElementById(id),

  /** Isolated, so that a right-to-left name cannot reorder the words around it. */
  name: (text) => arena.make("bdi", {}, ...arena.breakable(text)),

  /** Lets a long name wrap after an underscore or a full stop, and not within a word. */
  breakable(text) {
    const words = text.split(/(?<=[\p{L}\p{N}]{2}[_.])(?=[\p{L}\p{N}]{2})/u);
    return words.flatMap((word, index) => (index ? [arena.make("wbr"), word] : [word]));
  },

  root: document.body.dataset.root ?? "",

  botLink: (slug, text) =>
    arena.make("a", { href: `${arena.root}bot/${slug}.html` }, arena.name(text)),

  count: (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`,

  entitle(text) {
    document.title = `${text} · ${document.querySelector(".brand").textContent}`;
  },

  delivered: new Map(),

  deliver(path, data) {
    arena.delivered.set(path, data);
  },

  /** The data of one of the site's scripts, or undefined if it cannot be had. */
  async load(folder, name) {
    const path = `${folder}/${name}.js`;
    if (/^[a-z0-9_-]+$/.test(name) && !arena.delivered.has(path)) {
      const src = `${arena.root}${path}?${document.body.dataset.cacheKey}`;
      const script = arena.make("script", { src });
      await new Promise((settle) => {
        script.onload = script.onerror = settle;
        document.head.append(script);
      });
      script.remove();
    }
    return arena.delivered.get(path);
  },

  /** Data that was written as JSON, compressed with zlib and spelled in base64. */
  unpack(text) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  },
};

for (const name of document.querySelectorAll("bdi:not(#heat *)")) {
  name.replaceChildren(...arena.breakable(name.textContent));
}

// The address after # names a game or a pair, so skipping to the content must leave it alone.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  arena.byId("main").focus();
});
