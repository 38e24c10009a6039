// Goes to each of these steps of the open replay, and lists what overlaps, is cut off or is too small.
async ([width, steps]) => {
  const SLACK = 1; // pixels, for rounding and for the cards that lie askew
  const SMALLEST_TYPE = 10;
  const faults = [];
  const all = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) =>
      element.checkVisibility({ visibilityProperty: true }),
    );
  const box = (element) => element.getBoundingClientRect();
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK;
  const within = (a, b) =>
    Math.min(a.left - b.left, a.top - b.top, b.right - a.right, b.bottom - a.bottom) >= -SLACK;
  const named = (element) =>
    `${element.id || element.className || element.tagName} "${element.textContent.trim().slice(0, 20)}"`;

  function* problems() {
    const table = document.querySelector("#table");
    const onTable = all(".plate, .tag, .hand > *, .castle, .counts > *, .heap > *, .need");
    const controls = all(".transport button, #scrub, #position, #enlarge");
    const parts = [...onTable, ...controls, ...all("#line, .side")].map((part) => [part, box(part)]);
    for (const [at, [one, room]] of parts.entries()) {
      for (const [other, otherRoom] of parts.slice(at + 1)) {
        if (!overlap(room, otherRoom) || one.contains(other)) continue;
        if (!one.closest(".hand")?.contains(other)) yield `${named(one)} overlaps ${named(other)}`;
      }
    }
    for (const part of [...onTable, ...all("#table .card")]) {
      if (!within(box(part), box(table))) yield `${named(part)} leaves the table`;
      const seat = part.closest(".seat");
      if (seat && !within(box(part), box(seat))) yield `${named(part)} leaves its seat`;
    }
    for (const label of all(":is(.hand, .pile) :is(.card b, .copies)")) {
      const card = label.closest(".hand > *, .pile > div > *");
      const next = card.nextElementSibling;
      if (next && overlap(box(label), box(next))) yield `${named(label)} is under the next card`;
      if (parseFloat(getComputedStyle(label).fontSize) < SMALLEST_TYPE) yield "type is too small";
    }
    for (const text of all(".tag, .need, .counts > *, #position, #line")) {
      if (text.scrollWidth > text.clientWidth + SLACK) yield `${named(text)} is cut off`;
    }
    for (const name of all(".who")) {
      const ems = name.clientWidth / parseFloat(getComputedStyle(name).fontSize);
      if (ems < Math.min(name.textContent.length * 0.3, 9)) yield `${named(name)} is squeezed`;
    }
    const seen = [table, ...controls].map(box);
    const height = Math.max(...seen.map((r) => r.bottom)) - Math.min(...seen.map((r) => r.top));
    if (height > innerHeight) yield "the table and its controls need more than the screen";
    if (box(table).width < innerWidth * 0.68) yield "the table leaves the screen's width unused";
    const page = document.documentElement;
    if (page.scrollWidth > page.clientWidth) yield "the page scrolls sideways";
  }

  document.documentElement.style.opacity = 0; // painting is slow, and changes no size
  while (innerWidth !== width) await new Promise(requestAnimationFrame);
  await new Promise((done) => new ResizeObserver(done).observe(document.body)); // after the viewer's
  const slider = document.querySelector("#scrub");
  for (const step of steps) {
    slider.value = step;
    slider.dispatchEvent(new Event("input"));
    faults.push(...Array.from(new Set(problems()), (problem) => `step ${step}: ${problem}`));
  }
  return faults;
}
