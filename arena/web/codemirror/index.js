// The parts of CodeMirror that ../static/code.js uses.
export { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export { javascript } from "@codemirror/lang-javascript";
export { python } from "@codemirror/lang-python";
export { StreamLanguage, bracketMatching, indentOnInput } from "@codemirror/language";
export { indentUnit, syntaxHighlighting } from "@codemirror/language";
export { c, cpp, csharp, java, kotlin } from "@codemirror/legacy-modes/mode/clike";
export { go } from "@codemirror/legacy-modes/mode/go";
export { rust } from "@codemirror/legacy-modes/mode/rust";
export { toml } from "@codemirror/legacy-modes/mode/toml";
export { searchKeymap } from "@codemirror/search";
export { EditorState, StateEffect, StateField } from "@codemirror/state";
export { Decoration, EditorView, WidgetType, keymap, lineNumbers } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
