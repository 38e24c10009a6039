// A game by hand. The server sends the game as this seat has seen it, and the moves to choose from.
"use strict";

{
  const { ask, byId, make, sleep } = arena;
  const [viewer, stage, choices, question] = ["viewer", "stage", "choices", "question"].map(byId);
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const POLL_MS = [40, 1000]; // while the others think: at first, and at most
  const RESTING_MS = 5000; // while the person does, in case the game ends or another tab moves
  const SLIDE_MS = 350;
  const ENDED = "This game is gone: it was left, or idle, or the server was restarted.";

  let stamp = null; // of the latest news
  let shown = -1; // the last frame that has been shown
  let isAsked = false;
  let wake = () => {};

  const draw = (game, frames, index, duration = 0) => {
    arena.drawTable(game, frames[index], duration);
    arena.tellMove(game, frames[index], index);
  };

  /** The first new frame comes at once, since it is mostly the person's own move. */
  const catchUp = async (game) => {
    const frames = arena.framesFor(game, null);
    if (shown < 0) arena.seatPlayers(game.names.length, Number(viewer.dataset.seat));
    const first = Math.min(shown < 0 ? Infinity : shown + 1, frames.length - 1);
    for (let index = first; index < frames.length; index++) {
      const pause = Number(byId("speed").value);
      if (index > first) await sleep(frames[index - 1].places ? 3 * pause : pause);
      const past = frames.slice(0, index + 1);
      arena.listMoves(game, past, () => "#stage", (wanted) => draw(game, past, wanted));
      draw(game, past, index, calm.matches || shown < 0 ? 0 : Math.min(pause, SLIDE_MS));
    }
    shown = frames.length - 1;
  };

  const say = (text, { waiting = false, buttons = [] } = {}) => {
    const hadFocus = stage.contains(document.activeElement);
    question.textContent = text;
    question.classList.toggle("waiting", waiting);
    choices.replaceChildren(...buttons);
    isAsked = buttons.length > 0;
    // A key that is held down must not make the next move too, so Tab leads to the first choice.
    if (hadFocus) stage.focus({ preventScroll: true });
  };

  const complain = (error) => {
    byId("problem").hidden = !error;
    byId("problem").replaceChildren(...(error ? arena.explain(error) : []));
  };

  const choose = async (move) => {
    say("The others are playing.", { waiting: true });
    await ask(viewer.dataset.move, new URLSearchParams({ stamp, move })).catch(complain);
    stamp = null; // if the move was lost, the same choices come again
    wake();
  };

  const button = ([label, effect], move) => {
    const words = [make("b", {}, label), effect ? make("small", {}, ` ${effect}.`) : null];
    const made = make("button", { type: "button", class: "button" }, ...words);
    made.onclick = () => choose(move);
    return made;
  };

  const end = (words) => {
    say(words);
    byId("after").hidden = false;
  };

  /** Returns whether the game is over. */
  const look = async () => {
    const answer = await ask(`${viewer.dataset.look}?stamp=${stamp}`);
    complain(null);
    if (answer.status === 204) return false;
    const news = await answer.json();
    if (`${news.number}` !== viewer.dataset.number) {
      if (news.number) location.reload();
      else end(ENDED);
      return true;
    }
    if (isAsked) say("The others are playing.", { waiting: true });
    if (news.game) await catchUp(arena.readGame(await arena.unpack(news.game)));
    stamp = news.stamp;
    if (news.offer) say(news.offer[0], { buttons: news.offer[1].map(button) });
    if (news.over) end(news.note || "The game is over.");
    return news.over;
  };

  const follow = async () => {
    let wait = POLL_MS[0];
    while (!(await look().catch(complain))) {
      const woken = new Promise((settle) => (wake = () => settle(true)));
      const isWoken = await Promise.race([sleep(isAsked ? RESTING_MS : wait), woken]);
      wait = isWoken || isAsked ? POLL_MS[0] : Math.min(wait * 1.2, POLL_MS[1]);
    }
  };

  document.body.classList.add("watching");
  stage.scrollIntoView({ block: "nearest" });
  stage.focus({ preventScroll: true });
  follow();
}
