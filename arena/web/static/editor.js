// The editor's page: a draft's files, Try and Submit.
"use strict";

{
  const { ask, byId, explain, make } = arena;
  const [form, chooser, problem] = ["editor", "file", "problem"].map(byId);
  const POLL_MS = [100, 1500]; // at first, and at most

  const complain = (...words) => {
    problem.replaceChildren(...words);
    problem.hidden = !words.length;
    problem.scrollIntoView({ block: "nearest" });
  };

  const notify = (...words) =>
    byId("notices").append(make("p", { class: "notice", role: "status" }, ...words));

  let hasTyped = false; // since the last try began
  let hasFailed = false; // to save
  const tell = (what, detail) => {
    if (what === "found") {
      const link = make("a", { href: `?draft=${detail}` }, "another draft");
      return notify("This browser still had unsaved changes to ", link, ". They are saved now.");
    }
    if (what === "changed" && hasFailed) return;
    if (what === "forked") {
      notify("This draft was changed in another window too. Both are kept, as two drafts.");
    }
    hasFailed = what === "failed";
    byId("saved").textContent = hasFailed ? "Not saved" : what === "changed" ? "Saving…" : "Saved";
    byId("unsaved").hidden = !hasFailed;
    if (!hasFailed) return;
    const safety = detail.isKept
      ? " Your changes are kept in this browser, and will be saved when they can be."
      : " This browser cannot keep your changes, so copy them before you leave this page.";
    byId("unsaved").replaceChildren(...explain(detail), safety);
  };

  const draft = arena.keptDraft(JSON.parse(form.dataset.opened), form.dataset.save, tell);
  const code = arena.codeEditor(byId("code"), (name, text) => {
    hasTyped = true;
    draft.files.set(name, text);
    draft.changed();
  });

  const open = (name) => {
    const names = [...draft.files.keys()];
    chooser.replaceChildren(...names.map((one) => new Option(one, one, false, one === name)));
    const text = draft.files.get(name);
    byId("code").hidden = text === null;
    byId("no-text").hidden = text !== null;
    byId("remove").textContent = `Remove ${name} from this draft`;
    byId("remove").hidden = names.length < 2;
    if (text !== null) code.open(name, text);
  };

  chooser.onchange = () => open(chooser.value);
  byId("add").onsubmit = (event) => {
    event.preventDefault();
    const name = event.target.elements.name.value;
    if (!draft.files.has(name)) {
      draft.files.set(name, "");
      draft.changed();
    }
    event.target.reset();
    open(name);
    code.focus();
  };
  byId("remove").onclick = () => {
    if (!confirm(`Remove ${chooser.value} from this draft?`)) return;
    draft.files.delete(chooser.value);
    draft.changed();
    open(draft.files.keys().next().value);
  };

  const goToError = () => {
    const { file, line, why } = byId("place")?.dataset ?? {};
    if (typeof draft.files.get(file) !== "string") return false;
    open(file);
    code.showError(Number(line), why);
    return true;
  };

  /** Shows a try as it goes on, and then what it found. */
  const follow = async (address) => {
    for (let wait = POLL_MS[0]; ; wait = Math.min(wait * 1.1, POLL_MS[1])) {
      const page = new DOMParser().parseFromString(await (await ask(address)).text(), "text/html");
      if (page.body.textContent !== byId("tried").textContent) {
        byId("tried").replaceChildren(...page.body.childNodes);
      }
      if (!byId("waiting")) break;
      await arena.sleep(wait);
    }
    // Somebody who has gone on typing keeps their place.
    if (!hasTyped) byId(goToError() ? "code" : "tried").scrollIntoView({ block: "nearest" });
  };

  const oneAtATime = async (act) => {
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    complain();
    await act().catch((error) => hasFailed || complain(...explain(error)));
    form.removeAttribute("aria-busy");
  };

  const post = async (address) => {
    form.elements.stamp.value = await draft.saved();
    return ask(address, new FormData(form));
  };

  const tryOut = () =>
    oneAtATime(async () => {
      hasTyped = false;
      const answer = await post(byId("try").dataset.address);
      code.clearErrors();
      await follow((await answer.json()).address);
    });

  byId("try").onclick = tryOut;
  form.onsubmit = (event) => {
    event.preventDefault();
    oneAtATime(async () => location.assign((await post(form.action)).url));
  };
  byId("tried").onclick = ({ target }) => {
    if (target.id !== "place" || !goToError()) return;
    byId("code").scrollIntoView({ block: "nearest" });
    code.focus();
  };
  addEventListener("keydown", (event) => {
    const act = { Enter: tryOut, s: () => draft.saved().catch(() => {}) }[event.key];
    if (!act || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    act();
  });

  open(draft.files.keys().next().value);
  if (byId("waiting")) oneAtATime(() => follow(byId("waiting").dataset.address));
}
