// Asks how to read a file of events, and shows at once what comes of each answer.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Menu, type Option } from "../viewer/controls";
import type { FileReading } from "../viewer/data";
import { Message, Warnings } from "../viewer/message";
import { useRun } from "./engine";
import { type Opening, opening, openScenario } from "./files";
import { at, type Edit, edited, read } from "./scenario";
import { Refusal, Status } from "./status";

/** The form's word for each key of `[trace]` that it has. */
export const LABELS = {
  event_time: "When it happened",
  arrival_time: "When it arrived",
  value: "Value",
  key: "Key",
  zone: "Time zone",
  time_format: "Date pattern",
  source: "Sender",
  id: "Event’s id",
  unit: "Unit of times",
  date_order: "Day or month first",
  decimal: "Decimal mark",
  encoding: "Encoding",
  bad_rows: "Unreadable rows",
  records: "Path of the events",
  where: "Keep only",
};

type Key = keyof typeof LABELS;
type Keys = Partial<Record<Key, string>>;

interface Field {
  key: Key;
  help: string;
  /** Without them it takes any text. The first stands for no entry. */
  options?: (reading: FileReading) => Option[];
}

const choices = (texts: Record<string, string>) => () =>
  Object.entries(texts).map(([value, text]) => ({ value, text }));
const columns = (none: string) => (reading: FileReading) => [
  { value: "", text: none },
  ...reading.columns.map((text) => ({ value: text, text })),
];

const MAIN: Field[] = [
  {
    key: "event_time",
    help: "The column with the time that is stamped on each event.",
    options: columns("choose a column"),
  },
  {
    key: "arrival_time",
    help: "The column with the time at which it reached you.",
    options: columns("choose a column"),
  },
  {
    key: "value",
    help: "The column to add up in each window.",
    options: columns("none: count the events"),
  },
  {
    key: "key",
    help: "A column such as the customer. Each then gets results of its own.",
    options: columns("none: one result for all"),
  },
  { key: "zone", help: "Of the times that name none, such as Europe/Paris. Empty means UTC." },
  { key: "time_format", help: "Needed only if the dates are not understood. 31.01.2024 14:00 is %d.%m.%Y %H:%M." },
];

const MORE: Field[] = [
  { key: "source", help: "The column that says which device or partition sent it.", options: columns("none") },
  { key: "id", help: "A column that is the same in an event and its repeats.", options: columns("none") },
  {
    key: "unit",
    help: "Of times that are plain numbers.",
    options: choices({
      "": "work it out",
      ns: "nanoseconds",
      us: "microseconds",
      ms: "milliseconds",
      s: "seconds",
      m: "minutes",
      h: "hours",
      d: "days",
    }),
  },
  {
    key: "date_order",
    help: "In a date such as 03/04/2024.",
    options: choices({ "": "work it out", dmy: "day first (dmy)", mdy: "month first (mdy)" }),
  },
  {
    key: "decimal",
    help: "In a number such as 1,500.",
    options: choices({ "": "work it out", point: "point", comma: "comma" }),
  },
  { key: "encoding", help: "Of the text, such as windows-1252." },
  {
    key: "bad_rows",
    help: "Such as a row with no time.",
    options: choices({ "": "stop at the first", skip: "skip and count them" }),
  },
  { key: "records", help: "Where the events lie in a JSON document, such as devices.events." },
  { key: "where", help: "The rows that meet a condition, such as status=paid." },
];

/** An empty entry turns these columns off. Any other empty entry is left out. */
const OPTIONAL = ["key", "source", "id"];

function entered(keys: Keys): Record<string, string> {
  return Object.fromEntries(Object.entries(keys).filter(([key, text]) => text !== "" || OPTIONAL.includes(key)));
}

function keysOf(scenario: string): Keys {
  const root = read(scenario);
  const entries = Object.keys(LABELS).map((key) => [key, at(root, "trace", key)]);
  return { value: "", ...Object.fromEntries(entries.filter(([, text]) => typeof text === "string")) };
}

/** A scenario that was there before keeps its query and its handlers. */
function scenarioWith(keys: Keys, before: string | undefined, fresh: string): string {
  const [old, given] = [keysOf(before ?? ""), entered(keys)];
  const changed = (Object.keys(LABELS) as Key[]).filter((key) => keys[key] !== old[key]);
  const edits: Edit[] = changed.map((key) => ({ path: ["trace", key], value: given[key] ?? null }));
  if (Boolean(keys.value) !== Boolean(old.value))
    edits.push({ path: ["query", "aggregate"], value: keys.value ? "sum" : "count" });
  return edited(before ?? fresh, edits);
}

export function FileForm({ name, refusal, scenario: before }: Opening): JSX.Element {
  const [keys, setKeys] = useState(() => (before === undefined ? {} : keysOf(before)));
  const run = useRun(refusal ? undefined : { ask: "start", file: name, keys: entered(keys) });
  const reading = run.value;
  const usualValue = reading?.number_columns.find((column) => column === reading.taken.value);
  useEffect(() => {
    if (usualValue) setKeys((now) => ({ value: usualValue, ...now }));
  }, [usualValue]);
  const shown = (key: Key) => keys[key] ?? (key === "value" ? undefined : reading?.taken[key]) ?? "";
  const lacksTimes =
    reading !== undefined && reading.columns.length > 1 && !(shown("event_time") && shown("arrival_time"));
  const fault = lacksTimes ? undefined : reading?.refusal;
  // Nearly every refusal offers to skip rows, which is seldom the cure.
  const isMoreNamed = MORE.some(
    ({ key }) => (key !== "bad_rows" && fault?.includes(`${key} = `)) || keys[key] !== undefined,
  );
  const fresh = run.isCurrent && !lacksTimes ? reading?.scenario : undefined;
  const field = ({ key, help, options }: Field) => {
    const set = (text: string) => setKeys((now) => ({ ...now, [key]: text }));
    return (
      <div key={key} class="field">
        {options && reading ? (
          <Menu label={LABELS[key]} value={shown(key)} options={options(reading)} onChange={set} />
        ) : (
          <label class="menu">
            <span>{LABELS[key]}</span>
            <input type="text" defaultValue={shown(key)} onInput={(event) => set(event.currentTarget.value.trim())} />
          </label>
        )}
        <span class="note">{help}</span>
      </div>
    );
  };
  const close = () => {
    opening.value = undefined;
  };
  return (
    <section class="card form">
      <h1>How to read {name}</h1>
      <p class="quiet">The file is read in this page. It is sent nowhere.</p>
      {refusal && <Refusal message={refusal} />}
      <Status run={run} />
      {reading && (
        <>
          {MAIN.map(field)}
          <details open={isMoreNamed || undefined}>
            <summary>More about the file</summary>
            {MORE.map(field)}
          </details>
          <div id="reading" role="status">
            {lacksTimes && <p>The columns’ names do not say which are the two times. Choose them above.</p>}
            {fault && <Refusal message={fault} labels={LABELS} />}
            {reading.notes.map((note, index) => (
              <p key={note} class={index > 0 ? "note" : undefined}>
                <Message text={`${note}.`} labels={LABELS} />
              </p>
            ))}
            <Warnings warnings={reading.warnings} labels={LABELS} />
          </div>
        </>
      )}
      <div class="row">
        <button
          type="button"
          class="main"
          disabled={!fresh}
          onClick={() => fresh && openScenario(scenarioWith(keys, before, fresh))}
        >
          Compare the handlers
        </button>
        <button type="button" onClick={close}>
          Cancel
        </button>
      </div>
    </section>
  );
}
