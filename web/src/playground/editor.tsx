// The scenario as text, with the engine's refusal shown at its line.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Problem } from "../viewer/data";
import { download } from "../viewer/figure";
import { Refusal } from "./status";

const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
  { tag: tags.string, color: "var(--right)" },
  { tag: [tags.atom, tags.number], color: "var(--accent)" },
]);

const THEME = EditorView.theme({
  "&": { maxHeight: "70vh", border: "1px solid var(--line)", borderRadius: "8px", fontSize: "14px" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters": { background: "var(--band)", color: "var(--quiet)", border: "none" },
  ".cm-tooltip": { background: "var(--card)", maxWidth: "80vw" },
});

interface Props {
  scenario: string;
  problem: Problem | undefined;
  onChange: (scenario: string) => void;
}

function Text({ scenario, problem, onChange }: Props): JSX.Element {
  const [parent, view, latest] = [
    useRef<HTMLDivElement>(null),
    useRef<EditorView>(null),
    useRef({ scenario, onChange }),
  ];
  latest.current = { scenario, onChange };
  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged && state.doc.toString() !== latest.current.scenario) latest.current.onChange(state.doc.toString());
    });
    const name = EditorView.contentAttributes.of({ "aria-label": "The scenario" });
    const editing = [lineNumbers(), lintGutter(), history(), keymap.of([...defaultKeymap, ...historyKeymap])];
    const extensions = [editing, StreamLanguage.define(toml), syntaxHighlighting(COLOURS), THEME, name, listener];
    view.current = new EditorView({ parent: parent.current ?? undefined, doc: latest.current.scenario, extensions });
    return () => view.current?.destroy();
  }, [parent, view, latest]);

  // A plain effect runs after the page is drawn, and would undo what has been typed meanwhile.
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== scenario)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: scenario } });
  }, [scenario, view]);

  useEffect(() => {
    const { number = Infinity, fault: message = "" } = problem?.at ?? {};
    const state = view.current?.state;
    if (!state) return;
    const lines = number <= state.doc.lines ? [state.doc.line(number)] : [];
    view.current?.dispatch(
      setDiagnostics(
        state,
        lines.map(({ from, to }) => ({ from, to, message, severity: "error" })),
      ),
    );
  }, [problem, view]);
  return <div ref={parent} />;
}

export function SaveScenario({ scenario }: { scenario: string }): JSX.Element {
  return (
    <button type="button" class="plain" onClick={() => download("scenario.toml", scenario, "application/toml")}>
      Save the scenario
    </button>
  );
}

export function Editor(props: Props): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="card" id="editor" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>The scenario as text</summary>
      {isOpen && (
        <>
          <p class="note tools">
            Save it, and <code>straggler run scenario.toml</code> gives the same numbers.
          </p>
          <Text {...props} />
          {props.problem && <Refusal message={props.problem.message} />}
        </>
      )}
    </details>
  );
}
