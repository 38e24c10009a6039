// One file at a time in CodeMirror. It lives in a shadow root, where its styles need no <style>,
// which the content security policy forbids. The colours are site.css's.
"use strict";

{
  const { Decoration, EditorState, EditorView, StreamLanguage } = CodeMirror;
  const stream = (name) => () => StreamLanguage.define(CodeMirror[name]);
  const LANGUAGES = {
    py: CodeMirror.python,
    js: CodeMirror.javascript,
    json: CodeMirror.javascript,
    ts: () => CodeMirror.javascript({ typescript: true }),
    c: stream("c"),
    h: stream("c"),
    cpp: stream("cpp"),
    hpp: stream("cpp"),
    cs: stream("csharp"),
    go: stream("go"),
    java: stream("java"),
    kt: stream("kotlin"),
    rs: stream("rust"),
    toml: stream("toml"),
  };

  const theme = EditorView.theme({
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: 1.5 },
    ".cm-content": { caretColor: "var(--ink)" },
    ".cm-gutters": { background: "var(--sunk)", color: "var(--quiet)", border: "none" },
    ".cm-panels": { background: "var(--sunk)", color: "var(--ink)" },
    ".cm-button, .cm-textfield": { background: "var(--panel)", color: "var(--ink)" },
    ".tok-keyword": { color: "var(--ahead)", fontWeight: 600 },
    ".tok-string, .tok-string2": { color: "var(--accent)" },
    ".tok-number, .tok-bool, .tok-atom": { color: "var(--behind)" },
    ".tok-typeName, .tok-className, .tok-meta": { color: "var(--level)" },
    ".tok-comment": { color: "var(--quiet)", fontStyle: "italic" },
    ".wrong, .why": {
      background: "color-mix(in srgb, var(--bad) 5%, var(--panel))",
      boxShadow: "inset 3px 0 var(--bad)",
    },
    ".why": { padding: "0.2em 0.6em", color: "var(--bad)" },
    ".why p": { maxWidth: "min(70vw, 60ch)", margin: 0, whiteSpace: "pre-wrap" },
  });

  class Why extends CodeMirror.WidgetType {
    constructor(text) {
      super();
      this.text = text;
    }

    toDOM = () => arena.make("div", { class: "why" }, arena.make("p", {}, this.text));
  }

  // An error stays at its line while the text around it is edited, until the next try.
  const setError = CodeMirror.StateEffect.define();
  const error = CodeMirror.StateField.define({
    create: () => Decoration.none,
    update: (marks, change) =>
      change.effects.find((one) => one.is(setError))?.value ?? marks.map(change.changes),
    provide: (field) => EditorView.decorations.from(field),
  });

  /** That of the file's first block. */
  const indentOf = (text) => /[:{]\n(\t| +)\S/.exec(text)?.[1] ?? "    ";

  /** `changed` gets a file's name and text. Each file keeps its own history and cursor. */
  arena.codeEditor = (host, changed) => {
    const root = host.attachShadow({ mode: "open" });
    const view = new EditorView({ parent: root, root });
    const states = new Map();
    let shown = null;

    const stateFor = (name, text) =>
      EditorState.create({
        doc: text,
        extensions: [
          LANGUAGES[name.split(".").pop()]?.() ?? [],
          CodeMirror.lineNumbers(),
          CodeMirror.history(),
          CodeMirror.indentOnInput(),
          CodeMirror.indentUnit.of(indentOf(text)),
          CodeMirror.bracketMatching(),
          CodeMirror.closeBrackets(),
          CodeMirror.syntaxHighlighting(CodeMirror.classHighlighter),
          CodeMirror.keymap.of([
            { key: "Mod-Enter", run: () => true }, // which the page takes for Try
            ...CodeMirror.closeBracketsKeymap,
            ...CodeMirror.defaultKeymap,
            ...CodeMirror.historyKeymap,
            ...CodeMirror.searchKeymap,
            CodeMirror.indentWithTab,
          ]),
          EditorView.contentAttributes.of({ "aria-label": name, tabindex: 0 }),
          EditorView.updateListener.of(({ docChanged, state }) => {
            if (docChanged) changed(name, state.doc.toString());
          }),
          theme,
          error,
        ],
      });

    return {
      open(name, text) {
        states.set(shown, view.state);
        const known = states.get(name);
        view.setState(known?.doc.toString() === text ? known : stateFor(name, text));
        shown = name;
      },

      showError(number, why) {
        const line = view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
        const marks = Decoration.set([
          Decoration.line({ class: "wrong" }).range(line.from),
          Decoration.widget({ widget: new Why(why), block: true, side: 1 }).range(line.to),
        ]);
        const effects = [setError.of(marks), EditorView.scrollIntoView(line.from, { y: "center" })];
        view.dispatch({ effects, selection: { anchor: line.from + line.text.search(/\S|$/) } });
      },

      clearErrors() {
        const effects = setError.of(Decoration.none);
        view.dispatch({ effects });
        for (const [name, state] of states) states.set(name, state.update({ effects }).state);
      },

      focus: () => view.focus(),
    };
  };
}
