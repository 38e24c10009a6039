// A seat's number and name, and a word on how it stands.
"use strict";

{
  const { make } = arena;
  const NAME_TAIL = 8; // the letters at the end of a long name that are always shown

  arena.PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th"];

  /** A name that does not fit loses its middle, since a class's names tend to begin alike. */
  const who = (name) => {
    const letters = Array.from(new Intl.Segmenter().segment(name), ({ segment }) => segment);
    const cut = letters.length > 2 * NAME_TAIL ? -NAME_TAIL : letters.length;
    const parts = [letters.slice(0, cut), letters.slice(cut)].map((part) => part.join(""));
    const attributes = { class: "who", dir: "auto", title: name };
    return make("span", attributes, ...parts.map((part) => make("span", {}, part)));
  };

  arena.nameplate = (seat, name, tag) => {
    const number = make("span", { class: "number", title: `Seat ${seat}` }, `${seat}`);
    return make(
      "div",
      { class: "nameplate" },
      make("div", { class: "plate" }, number, who(name)),
      tag ? make("span", { class: "tag" }, tag) : null,
    );
  };
}
