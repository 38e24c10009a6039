// The replay's controls. The address says what is shown: replay.html#game=ID&move=12&seat=0
"use strict";

{
  const { make, byId } = arena;
  const [scrub, view, log] = ["scrub", "view", "log"].map(byId);
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const SLIDE_SHARE = 0.35; // of the time between two moves
  const LONG_STEP = 10;
  const SETTLE_MS = 320;

  let game = null;
  let seat = null; // whose view it is; null shows all cards
  let frames = [];
  let index = 0;
  let timer = null; // set while playing
  let addressTimer = null;

  const address = (frame) =>
    `#game=${game.id}&move=${frame.number}${seat === null ? "" : `&seat=${seat}`}`;
  const pause = () => Number(byId("speed").value);

  const withNames = (text) =>
    text.split(/@(\d)/).map((part, place) => (place % 2 ? arena.name(game.names[part]) : part));

  const lineOf = (frame) => {
    const ending = frame.last ? [...game.faults, `Result: ${game.result}.`] : [];
    return make("span", {}, ...withNames([frame.line, ...ending].join(" ")));
  };

  const markInLog = () => {
    const link = log.children[index].firstElementChild;
    const before = log.querySelector("[aria-current]");
    before?.removeAttribute("aria-current");
    before?.setAttribute("tabindex", -1);
    link.setAttribute("aria-current", "step");
    link.tabIndex = 0;
    if (log.contains(document.activeElement)) link.focus({ preventScroll: true });
    requestAnimationFrame(() => {
      log.scrollTop = link.offsetTop - (log.clientHeight - link.offsetHeight) / 2;
    });
  };

  const remember = () => history.replaceState(null, "", address(frames[index]));

  const show = (wanted) => {
    const before = index;
    index = Math.max(0, Math.min(wanted, frames.length - 1));
    const frame = frames[index];
    const slides = index === before + 1 && !calm.matches;
    arena.drawTable(game, frame, seat ?? 0, slides ? Math.min(pause(), 1000) * SLIDE_SHARE : 0);
    byId("line").replaceChildren(lineOf(frame));
    byId("position").textContent = `${frame.move} / ${frame.moves}`;
    byId("copy").textContent = "Copy a link to this move";
    scrub.value = index;
    scrub.setAttribute("aria-valuetext", byId("position").textContent.replace("/", "of"));
    markInLog();
    // Browsers limit how often the address may change, and scrubbing would pass that limit.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(remember, SETTLE_MS);
  };

  const setPlaying = (playing) => {
    clearTimeout(timer);
    timer = playing ? setTimeout(advance, pause()) : null;
    const button = byId("play");
    button.title = playing ? "Pause" : "Play";
    button.setAttribute("aria-label", button.title);
    button.querySelector("use").setAttribute("href", playing ? "#i-pause" : "#i-play");
    byId("line").setAttribute("aria-live", playing ? "off" : "polite");
  };

  const advance = () => {
    show(index + 1);
    setPlaying(!frames[index].last);
  };

  const togglePlaying = () => {
    if (timer !== null) return setPlaying(false);
    if (!frames[index].last) return advance();
    show(0);
    setPlaying(true);
  };

  const goTo = (wanted) => {
    setPlaying(false);
    show(wanted);
  };

  /** A move that this seat could not see leads to the next that it could. */
  const indexOfMove = (move) => frames.findIndex((frame) => frame.number >= move || frame.last);

  const watchFrom = (newSeat, move) => {
    seat = newSeat;
    view.value = seat ?? "";
    frames = arena.framesFor(game, seat);
    scrub.max = frames.length - 1;
    const entry = (frame) =>
      make(
        "a",
        { href: address(frame), tabindex: -1 },
        make("small", {}, `${frame.move}`),
        lineOf(frame),
      );
    log.replaceChildren(...frames.map((frame) => make("li", {}, entry(frame))));
    index = indexOfMove(move);
    show(index);
  };

  const introduce = () => {
    const between = () => make("i", {}, game.bots.length === 2 ? " against " : " · ");
    const links = game.bots.flatMap(([slug, name]) => [between(), arena.botLink(slug, name)]);
    byId("heading").replaceChildren(...links.slice(1));
    view.replaceChildren(
      new Option("All cards", ""),
      ...game.names.map((name, number) => new Option(`Seen by ${name}`, number)),
    );
    scrollTo(0, 0);
  };

  const followAddress = async () => {
    const hash = location.hash;
    const wanted = new URLSearchParams(hash.slice(1));
    const id = wanted.get("game");
    const isNew = id !== game?.id;
    setPlaying(false);
    clearTimeout(addressTimer);
    const loaded = isNew ? id && (await arena.loadReplay(id)) : game;
    if (hash !== location.hash) return;
    game = loaded || null;
    byId("problem").hidden = !id || game !== null;
    byId("viewer").hidden = game === null;
    document.body.classList.toggle("watching", game !== null);
    if (game === null) byId("heading").textContent = "Replays";
    else if (isNew) introduce();
    arena.entitle(byId("heading").textContent);
    if (game === null) return;
    const chosen = game.names.findIndex((_, number) => `${number}` === wanted.get("seat"));
    watchFrom(chosen < 0 ? null : chosen, Number(wanted.get("move")) || 0);
    if (isNew) byId("viewer").focus({ preventScroll: true });
  };

  const changeView = () =>
    watchFrom(view.value === "" ? null : Number(view.value), frames[index].number);

  const KEYS = {
    ArrowLeft: (event) => goTo(index - (event.shiftKey ? LONG_STEP : 1)),
    ArrowRight: (event) => goTo(index + (event.shiftKey ? LONG_STEP : 1)),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    " ": togglePlaying,
    v: () => {
      view.selectedIndex = (view.selectedIndex + 1) % view.length;
      changeView();
    },
  };

  addEventListener("keydown", (event) => {
    const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const native = event.target.matches(event.key === " " ? "select, button" : "select");
    if (!game || !act || native || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act(event);
  });
  byId("first").onclick = KEYS.Home;
  byId("back").onclick = KEYS.ArrowLeft;
  byId("play").onclick = togglePlaying;
  byId("forward").onclick = KEYS.ArrowRight;
  byId("last").onclick = KEYS.End;
  scrub.oninput = () => goTo(scrub.valueAsNumber);
  view.onchange = changeView;
  log.onclick = (event) => {
    const entry = event.target.closest("li");
    if (!entry || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault(); // or every move would pile up in the history
    goTo([...log.children].indexOf(entry));
  };
  byId("copy").onclick = async () => {
    setPlaying(false);
    remember();
    try {
      await navigator.clipboard.writeText(location.href);
      byId("copy").textContent = "Copied";
    } catch {
      byId("copy").textContent = "Copy it from the address bar";
    }
  };

  addEventListener("hashchange", followAddress);
  followAddress();
}
