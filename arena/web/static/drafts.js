// Keeps a draft safe. Each change goes into the browser's storage at once, and stays there until
// the server has it. drafts.py explains the stamps.
"use strict";

{
  const PREFIX = "arena draft ";
  const SAVE_MS = 2500; // after a change, and after a save that failed
  const MOST_STAMPS = 100;

  const random = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

  /** A browser may have no storage, or no room in it. */
  const stored = (act) => {
    try {
      return act(localStorage) ?? true;
    } catch {
      return false;
    }
  };

  /** What earlier pages of this person and event could not save. */
  const leftOver = (owner) =>
    stored((storage) =>
      Object.keys(storage)
        .filter((key) => key.startsWith(`${PREFIX}${owner} `))
        .map((key) => [key, JSON.parse(storage[key])]),
    ) || [];

  /** A copy that has no stamp holds changes that have not been sent. */
  const send = async (address, copy, keep) => {
    copy.stamp ??= random();
    copy.after = [...new Set([...copy.after, copy.stamp])];
    if (copy.after.length > MOST_STAMPS) copy.after.splice(1, 1);
    keep(); // before the server can have it, as the answer may be lost
    const { stamp } = copy;
    const whole = (_, value) => value?.toWellFormed?.() ?? value;
    const answer = await arena.ask(address, JSON.stringify(copy, whole));
    return { stamp, id: (await answer.json()).id };
  };

  /**
   * `opened` is the draft as the server sent it. `tell` is told what became of it: "changed",
   * "saved", "forked", "found" with another draft's id, or "failed" with an error.
   */
  arena.keptDraft = (opened, address, tell) => {
    const key = `${PREFIX}${opened.owner} ${random()}`;
    const copies = leftOver(opened.owner);
    const isThis = ([, copy]) => copy.id === opened.id && (copy.id || copy.title === opened.title);
    const resumed = copies.find(isThis);
    const draft = resumed?.[1] ?? { ...opened, stamp: opened.after[0] };
    let isSaved = !resumed; // or else untouched
    let isKept = true;
    let timer = null;
    let saving = Promise.resolve();

    const keep = () => (isKept = stored((storage) => storage.setItem(key, JSON.stringify(draft))));
    const saveSoon = () => (timer ??= setTimeout(() => save().catch(() => {}), SAVE_MS));

    const saveNow = async () => {
      clearTimeout(timer);
      timer = null;
      if (isSaved && draft.id) return;
      try {
        const { stamp, id } = await send(address, draft, keep);
        const isFork = draft.id && draft.id !== id;
        Object.assign(draft, { id, after: [stamp] });
        history.replaceState(null, "", `?draft=${id}`);
        isSaved = draft.stamp === stamp;
        if (isSaved) stored((storage) => storage.removeItem(key));
        else keep();
        tell(isFork ? "forked" : isSaved ? "saved" : "changed");
      } catch (error) {
        isSaved = false;
        if (error.status === 0 || error.status >= 500) saveSoon();
        tell("failed", Object.assign(error, { isKept }));
        throw error;
      }
    };
    const save = () => (saving = saving.catch(() => {}).then(saveNow));

    if (resumed) {
      if (keep()) stored((storage) => storage.removeItem(resumed[0]));
      save().catch(() => {});
    }
    for (const [other, copy] of copies.filter((one) => one !== resumed)) {
      let kept;
      const keepOther = () => stored((all) => all.setItem(other, (kept = JSON.stringify(copy))));
      const forget = ({ id }) => {
        stored((all) => all[other] === kept && all.removeItem(other)); // its tab may have gone on
        tell("found", id);
      };
      send(address, copy, keepOther).then(forget, () => {});
    }
    addEventListener("beforeunload", (event) => isSaved || isKept || event.preventDefault());
    // So that it is there on another device.
    addEventListener("visibilitychange", () => isSaved || save().catch(() => {}));

    return {
      files: new Map(draft.files),

      /** Call it after each change of `files`. */
      changed() {
        Object.assign(draft, { files: [...this.files], stamp: null });
        isSaved = false;
        keep();
        saveSoon();
        tell("changed");
      },

      /** The stamp under which the server has it, once it does. */
      async saved() {
        await save();
        return draft.after[0];
      },
    };
  };
}
