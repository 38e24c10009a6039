// The replay's controls. The address says what is shown: replay.html#game=ID&round=1&move=12&seat=0
"use strict";

{
  const { make, byId } = arena;
  const [viewer, stage, scrub, view] = ["viewer", "stage", "scrub", "view"].map(byId);
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const idleHeading = byId("heading").textContent;
  const SLIDE_SHARE = 0.35; // of the time between two moves
  const LONG_STEP = 10;
  const SETTLE_MS = 320;

  let game = null;
  let seat = null; // whose view it is; null shows everything
  let frames = [];
  let index = 0;
  let timer = null; // set while playing
  let addressTimer = null;
  let followed = null; // the address as this script last read or wrote it

  const address = (frame) => {
    const round = game.hasRounds ? `&round=${frame.round}` : "";
    return `#game=${game.id}${round}&move=${frame.move}${seat === null ? "" : `&seat=${seat}`}`;
  };
  const pause = () => Number(byId("speed").value);

  const remember = () => {
    clearTimeout(addressTimer);
    addressTimer = null;
    if (location.hash !== followed) return; // a new address, whose event is still to come
    history.replaceState(null, "", address(frames[index]));
    followed = location.hash;
  };

  const show = (wanted) => {
    const before = index;
    index = Math.max(0, Math.min(wanted, frames.length - 1));
    const frame = frames[index];
    const slides = index === before + 1 && !calm.matches;
    arena.drawTable(game, frame, slides ? Math.min(pause(), 1000) * SLIDE_SHARE : 0);
    arena.tellMove(game, frame, index);
    byId("position").textContent = `${frame.move} / ${frame.moves}`;
    byId("copy").textContent = "Copy a link to this move";
    scrub.value = index;
    scrub.style.setProperty("--played", `${(100 * index) / scrub.max}%`);
    const round = game.hasRounds ? ` in round ${frame.round}` : "";
    scrub.setAttribute("aria-valuetext", `${frame.move} of ${frame.moves}${round}`);
    // Browsers limit how often the address may change, and scrubbing would pass that limit.
    addressTimer ??= setTimeout(remember, SETTLE_MS);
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

  const goToMark = (backwards) => {
    const marked = frames.flatMap((frame, at) => (frame.marks.length ? [at] : []));
    const next = backwards ? marked.findLast((at) => at < index) : marked.find((at) => at > index);
    goTo(next ?? index);
  };

  /** Shows the first frame that has `reached` a moment, since a seat does not see them all. */
  const watchFrom = (newSeat, reached) => {
    seat = newSeat;
    view.value = seat ?? "";
    frames = arena.framesFor(game, seat);
    scrub.max = frames.length - 1;
    arena.seatPlayers(game.names.length, seat ?? 0);
    arena.listMoves(game, frames, address, goTo);
    index = frames.findIndex((frame) => reached(frame) || frame.last);
    show(index);
  };

  const changeView = () => {
    const { number } = frames[index];
    watchFrom(view.value === "" ? null : Number(view.value), (frame) => frame.number >= number);
  };

  const introduce = () => {
    const between = () => make("i", {}, game.bots.length === 2 ? " against " : " · ");
    const named = ([slug, name]) => (slug ? arena.botLink(slug, name) : arena.name(name));
    const names = game.bots.flatMap((bot) => [between(), named(bot)]);
    byId("heading").replaceChildren(...names.slice(1));
    view.replaceChildren(
      view.options[0],
      ...game.names.map((name, number) => new Option(`Seen by ${name}`, number)),
    );
  };

  /** `problem` is the id of the words that explain it. */
  const showPage = ({ loading = false, problem = null }) => {
    byId("loading").hidden = !loading;
    byId("problem").hidden = !problem;
    byId("problem").replaceChildren(problem ? byId(problem).content.cloneNode(true) : "");
    byId("problem").querySelector("button")?.addEventListener("click", followAddress);
    viewer.hidden = !game;
    document.body.classList.toggle("watching", Boolean(game));
    if (game) introduce();
    else byId("heading").textContent = idleHeading;
    arena.entitle(byId("heading").textContent);
    scrollTo(0, 0);
  };

  const loadReplay = async (id) => {
    const packed = await arena.load("replays", id);
    return packed && { ...arena.readGame(await arena.unpack(packed)), id };
  };

  /** Loads the game, unless the address has moved on by then. */
  const openGame = async (id) => {
    const hash = location.hash;
    game = null;
    showPage({ loading: Boolean(id) });
    if (!id) return false;
    const loaded = await loadReplay(id).catch(() => undefined); // the file may be damaged
    if (hash !== location.hash) return false;
    game = loaded ?? null;
    const problem = viewer.dataset.ids.split(" ").includes(id) ? "failed" : "missing";
    showPage(game ? {} : { problem });
    return Boolean(game);
  };

  const followAddress = async () => {
    followed = location.hash;
    const wanted = new URLSearchParams(followed.slice(1));
    setPlaying(false);
    clearTimeout(addressTimer);
    addressTimer = null;
    if (wanted.get("game") !== game?.id && !(await openGame(wanted.get("game")))) return;
    stage.scrollIntoView({ block: "nearest" });
    stage.focus({ preventScroll: true });
    // A `step` counts the whole game's frames, those too that the seat does not see.
    const [round, move, step] = ["round", "move", "step"].map((it) => Number(wanted.get(it)) || 0);
    const reached = (frame) =>
      frame.number >= step && frame.round >= round && frame.move >= Math.min(move, frame.moves);
    const chosen = game.names.findIndex((_, number) => `${number}` === wanted.get("seat"));
    watchFrom(chosen < 0 ? null : chosen, reached);
  };

  const toggleFullScreen = () => {
    if (document.fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) stage.requestFullscreen();
  };

  const KEYS = {
    ArrowLeft: (event) => goTo(index - (event.shiftKey ? LONG_STEP : 1)),
    ArrowRight: (event) => goTo(index + (event.shiftKey ? LONG_STEP : 1)),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    " ": togglePlaying,
    m: (event) => goToMark(event.shiftKey),
    f: toggleFullScreen,
    v: () => {
      view.selectedIndex = (view.selectedIndex + 1) % view.length;
      changeView();
    },
  };

  // A list keeps its up and down keys, and a button that Tab has reached keeps its Space.
  addEventListener("keydown", (event) => {
    const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const native = event.target.matches(event.key === " " ? "button" : "input:not(#scrub)");
    if (!game || !act || native || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    act(event);
  });
  viewer.addEventListener("click", (event) => {
    const byPointer = event.detail > 0;
    if (byPointer && event.target.closest("button")) stage.focus({ preventScroll: true });
  });
  // At once when a key or a button is let go, since a reload may come next.
  for (const type of ["keyup", "click", "change"]) {
    addEventListener(type, () => addressTimer !== null && remember());
  }
  byId("first").onclick = KEYS.Home;
  byId("back").onclick = KEYS.ArrowLeft;
  byId("play").onclick = togglePlaying;
  byId("forward").onclick = KEYS.ArrowRight;
  byId("last").onclick = KEYS.End;
  byId("enlarge").onclick = toggleFullScreen;
  byId("enlarge").hidden = !document.fullscreenEnabled;
  scrub.oninput = () => goTo(scrub.valueAsNumber);
  view.onchange = changeView;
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
