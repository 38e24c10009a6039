// A view's moves in words: the line under the table, the list, and the marks on the slider.
"use strict";

{
  const { make, byId } = arena;
  const [log, marks] = ["log", "marks"].map(byId);
  const LONG_LINE = 160; // letters; set in smaller type
  let links = [];

  const lineOf = (game, frame) => {
    const parts = frame.line.split(/@(\d)/);
    const words = parts.map((part, place) => (place % 2 ? arena.name(game.names[part]) : part));
    return make("span", {}, ...words);
  };

  const entry = (game, frame, href) =>
    make(
      "li",
      { "data-marks": frame.marks.map(({ kind }) => kind).join(" ") || null },
      game.hasRounds && frame.move === 0 ? make("h2", {}, `Round ${frame.round}`) : null,
      make("a", { href, tabindex: -1 }, make("small", {}, `${frame.move}`), lineOf(game, frame)),
    );

  /** `address` gives a frame's link, and `goTo` is called with the index of one that is chosen. */
  arena.listMoves = (game, frames, address, goTo) => {
    log.replaceChildren(...frames.map((frame) => entry(game, frame, address(frame))));
    links = [...log.querySelectorAll("a")];
    const texts = links.map((link) => link.lastChild.textContent);
    byId("line").dataset.longest = texts.reduce((a, b) => (b.length > a.length ? b : a));
    log.onclick = (event) => {
      const link = event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault(); // or every move would pile up in the history
      goTo(links.indexOf(link));
    };
    const buttons = frames.flatMap((frame, index) =>
      frame.marks.map(({ kind, title }) => {
        const button = make("button", {
          type: "button",
          class: `mark ${kind}`,
          title,
          "aria-label": title,
          tabindex: -1, // the key M goes from one to the next
          style: `left:${(100 * index) / (frames.length - 1)}%`,
        });
        button.onclick = () => goTo(index);
        return button;
      }),
    );
    marks.replaceChildren(...buttons);
  };

  arena.tellMove = (game, frame, index) => {
    const line = byId("line");
    line.replaceChildren(lineOf(game, frame));
    line.classList.toggle("long", line.textContent.length > LONG_LINE);
    const [before, link] = [log.querySelector("[aria-current]"), links[index]];
    before?.removeAttribute("aria-current");
    before?.setAttribute("tabindex", -1);
    link.setAttribute("aria-current", "step");
    link.tabIndex = 0;
    if (log.contains(document.activeElement)) link.focus({ preventScroll: true });
    requestAnimationFrame(() => {
      log.scrollTop = link.offsetTop - (log.clientHeight - link.offsetHeight) / 2;
    });
  };
}
