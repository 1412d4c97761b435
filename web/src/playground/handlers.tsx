// Controls for a scenario's handlers: which families take part, and each one's parameters.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { MOST_LANES } from "../viewer/comparison";
import { Menu, Toggle } from "../viewer/controls";
import type { Parameter } from "../viewer/data";
import { DAY } from "../viewer/format";
import { familyOf } from "../viewer/glossary";
import { Marked, Message } from "../viewer/message";
import { markColour } from "../viewer/theme";
import { askNow, kinds } from "./engine";
import { at, type Edit, END, edited, isTable, seconds, type Table, type Toml, tablesAt } from "./scenario";
import { numbers, type Scale, shares, spelt } from "./slider";

/** The handler that stands for each of the five families. */
const FAMILIES = {
  buffer: "k-slack",
  punctuation: "watermark",
  speculation: "speculation",
  approximation: "histogram",
  quality: "quality",
};

/** The handler that joins it in a race, as it adapts its wait. */
const ADAPTIVE: Partial<Record<string, string>> = { buffer: "dynamic-buffer", punctuation: "percentile" };

const SCALES: Partial<Record<string, Scale>> = {
  percentile: shares([50, 60, 70, 80, 90, 95, 98, 99, 99.5, 99.9, 100]),
  confidence: shares([20, 50, 70, 80, 90, 95, 97, 99]),
  tolerance: shares([0.5, 1, 2, 5, 10, 20, 30, 50]),
  capacity: numbers([0, 1, 2, 3, 4, 5, 7, 10, 20, 50, 100, 200, 500, 1000]),
};

/** Undefined for a duration, whose scale depends on the stream. */
export function scaleFor(kind: Toml | undefined, parameter: string): Scale | undefined {
  // dbt counts its lookback in batches. For the other batch jobs it is a duration.
  return kind === "dbt" ? numbers([0, 1, 2, 3, 4, 5, 7, 10]) : SCALES[parameter];
}

/** The parameter that says how long a handler waits. */
export function mainParameter(table: Table): string | undefined {
  const names = ["slack", "bound", "wait", "grace", "lookback", "latency", "percentile", "capacity"];
  return [...names, "confidence", "tolerance"].find((name) => table[name] !== undefined);
}

export interface HandlerProps {
  root: Table;
  /** Whether a new handler is tried at many waits, or at one. */
  sweeps: boolean;
  onEdit: (edits: Edit[]) => void;
}

/** A handler of this kind, with waits that suit the scenario. */
function fresh(kind: string, { root, sweeps }: HandlerProps): Table {
  const size = seconds(at(root, "query", "window", "size") ?? at(root, "query", "window", "gap")) ?? 5;
  const swept = tablesAt(root, "handler")
    .flatMap((table) => [table.slack, table.bound, table.wait])
    .find((value) => typeof value === "object");
  const sweep = swept ?? { from: spelt(size / 20), to: spelt(size * 10), steps: 15, scale: "log" };
  const wait = (share: number): Toml => (sweeps ? sweep : spelt(size * share));
  const tolerance = at(root, "score", "tolerance") || "1%";
  const own: Partial<Record<string, Table>> = {
    "k-slack": { slack: wait(0.6) },
    "count-buffer": { capacity: sweeps ? [1, 3, 10, 30, 100, 300] : 2 },
    watermark: { bound: wait(0.2) },
    timeout: { wait: wait(0.2) },
    "dynamic-buffer": sweeps ? { history: 200, margin: { search: [0, 100] } } : {},
    percentile: sweeps
      ? { of: "delay", history: 1000, percentile: { search: ["20%", "100%"] } }
      : { percentile: "90%" },
    speculation: { wait: wait(0) },
    histogram: { wait: wait(0.2) },
    "aq-k-slack": { tolerance },
    quality: { tolerance, confidence: sweeps ? { search: ["20%", "99.9%"] } : "95%" },
    lookback: { every: spelt(size), lookback: wait(1) },
    cursor: { every: spelt(size), lookback: wait(1) },
    dbt: { batch_size: size < DAY ? "hour" : "day", lookback: sweeps ? [1, 2, 3, 5] : 1 },
    "kafka-streams": { grace: wait(0.2) },
    spark: { bound: wait(0.2), trigger: spelt(size / 2) },
  };
  return { kind, ...own[kind] };
}

/** Removes the last first, so that the positions of the others hold. */
export function removals(tables: Table[], path: string[], isGone: (table: Table) => boolean): Edit[] {
  return tables
    .flatMap((table, position) => (isGone(table) ? [{ path: [...path, position], value: null }] : []))
    .reverse();
}

const knownRefusals = new Map<string, string | undefined>();

/** Why the engine would refuse a scenario after these edits, if it takes it as it is. */
function refusalOf(scenario: string, root: Table, edits: Edit[]): string | undefined {
  // It does not depend on the events or the other handlers, which change with each step of a drag.
  const question = JSON.stringify([root.query, root.stream, edits]);
  if (!knownRefusals.has(question)) {
    if (askNow({ ask: "check", scenario })) return undefined;
    const refusal = askNow({ ask: "check", scenario: edited(scenario, edits) });
    knownRefusals.set(question, refusal?.replace(/^.*?the handler `.*?`: /, ""));
  }
  return knownRefusals.get(question);
}

/** The families in a row, each in its own place. One that cannot be turned says why, under the row. */
export function FamilyChips(props: HandlerProps & { scenario: string; isFull?: boolean }): JSX.Element {
  const { scenario, root, sweeps, isFull, onEdit } = props;
  const [asked, setAsked] = useState<string>();
  const tables = tablesAt(root, "handler");
  const chips = Object.entries(FAMILIES).map(([family, kind]) => {
    const isOfFamily = (table: Table) => kinds.find(({ name }) => name === table.kind)?.family === family;
    const members = [kind, ...(sweeps ? [ADAPTIVE[family] ?? []].flat() : [])];
    const isOn = tables.some(isOfFamily);
    const edits = isOn
      ? removals(tables, ["handler"], isOfFamily)
      : members.map((member): Edit => ({ path: ["handler", END], value: fresh(member, props) }));
    const { title, colour } = familyOf(family);
    const refusal = isOn ? undefined : refusalOf(scenario, root, edits);
    const obstacle = tables.every(isOfFamily)
      ? `${title} is the only family left. Add another before you take it away.`
      : !isOn && isFull && `There is room for ${MOST_LANES} lanes. Take one away before you add ${title}.`;
    return {
      family,
      kind,
      title,
      colour,
      isOn,
      edits,
      refusal: refusal && `${title} cannot be used here: ${refusal}.`,
      obstacle,
    };
  });
  const reasons = chips.flatMap(({ family, refusal, obstacle }) => refusal || (family === asked && obstacle) || []);
  return (
    <>
      {chips.map(({ family, kind, title, colour, isOn, edits, refusal, obstacle }) => (
        <Toggle
          key={family}
          isOn={isOn}
          isBarred={Boolean(refusal)}
          title={kinds.find(({ name }) => name === kind)?.summary.replaceAll("`", "")}
          onChange={() => {
            setAsked(obstacle ? family : undefined);
            if (!refusal && !obstacle) onEdit(edits);
          }}
        >
          <i class="dot" style={{ background: markColour(colour) }} />
          {title}
        </Toggle>
      ))}
      {reasons.map((reason) => (
        <p key={reason} class="note reason" role="status">
          <Message text={reason} />
        </p>
      ))}
    </>
  );
}

function Field({
  parameter,
  value,
  onChange,
}: {
  parameter: Parameter;
  value: Toml | undefined;
  onChange: (value: Toml | null) => void;
}): JSX.Element {
  const { choices } = parameter;
  const unset = parameter.default ?? "not set";
  const typed = (text: string) =>
    text === ""
      ? null
      : text === "true" || text === "false"
        ? text === "true"
        : /^[\d.]+$/.test(text) && Number(text) >= 0
          ? Number(text)
          : text;
  const isSwept = Array.isArray(value) || isTable(value);
  return (
    <span title={parameter.help.replaceAll("`", "")}>
      {choices.length > 1 && !isSwept ? (
        <Menu
          label={parameter.name}
          value={String(value ?? "")}
          options={[{ value: "", text: `(${unset})` }, ...choices.map((text) => ({ value: text, text }))]}
          onChange={(text) => onChange(typed(text))}
        />
      ) : (
        <label class="menu">
          <span>{parameter.name}</span>
          <input
            type="text"
            value={isSwept ? "" : String(value ?? "")}
            placeholder={isSwept ? "several" : unset}
            onChange={(event) => onChange(typed(event.currentTarget.value.trim()))}
          />
        </label>
      )}
    </span>
  );
}

export function HandlerSettings(props: HandlerProps): JSX.Element {
  const { root, onEdit } = props;
  const tables = tablesAt(root, "handler");
  const options = kinds.map((kind) => ({ value: kind.name, text: `${kind.name} (${familyOf(kind.family).title})` }));
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="card" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>All handlers and their parameters</summary>
      {isOpen &&
        tables.map((table, position) => {
          const kind = kinds.find(({ name }) => name === table.kind);
          return (
            <fieldset key={position}>
              <legend>{String(table.name ?? table.kind)}</legend>
              <p class="note">
                <Marked text={`${kind?.summary}.`} />
              </p>
              <div class="row">
                {kind?.parameters.map((parameter) => (
                  <Field
                    key={parameter.name}
                    parameter={parameter}
                    value={table[parameter.name]}
                    onChange={(value) => onEdit([{ path: ["handler", position, parameter.name], value }])}
                  />
                ))}
                <button
                  type="button"
                  disabled={tables.length < 2}
                  onClick={() => onEdit([{ path: ["handler", position], value: null }])}
                >
                  Remove
                </button>
              </div>
            </fieldset>
          );
        })}
      <Menu
        label="Add a handler"
        value=""
        options={[{ value: "", text: "choose a kind" }, ...options]}
        onChange={(kind) => onEdit([{ path: ["handler", END], value: fresh(kind, props) }])}
      />
    </details>
  );
}
