// Opens a file of the user's own: a scenario, or a trace, for which a scenario is written.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { address, type Changes, go } from "../viewer/address";
import { Menu } from "../viewer/controls";
import { attachment, useRun } from "./engine";
import { at, holding, read, scenarioAt } from "./scenario";
import { Refusal, Status } from "./status";

/** The engine holds a file twice over, and its events besides. */
const LARGEST_MB = 200;

/** The trace that is being opened, or why it cannot be. */
export const opening = signal<{ name: string; refusal?: string } | undefined>(undefined);

/** Shows a scenario in the view that suits it, with nothing else left in the address. */
export function openScenario(text: string, where: Changes): void {
  const cleared = Object.fromEntries(Object.keys(address.value).map((key) => [key, null]));
  opening.value = undefined;
  go({ ...cleared, view: at(read(text), "trace", "rows") === undefined ? "scale" : "hands", ...where });
}

async function open(file: File): Promise<void> {
  const { name } = file;
  if (file.size > LARGEST_MB * 1e6) {
    const command = `straggler profile FILE --scenario scenario.toml`;
    opening.value = {
      name,
      refusal: `It is too large for a browser, which takes ${LARGEST_MB} MB. Run \`${command}\`, and then \`straggler run scenario.toml\``,
    };
  } else if (name.endsWith(".toml")) {
    const text = (await file.text()).replaceAll("\r\n", "\n");
    openScenario(text, holding(text));
  } else {
    const wanted = String(at(read(scenarioAt("") ?? ""), "trace", "path") ?? "");
    attachment.value = { name, bytes: new Uint8Array(await file.arrayBuffer()) };
    opening.value = wanted.split(/[/\\]/).at(-1) === name ? undefined : { name };
  }
}

function tryToOpen(file: File | undefined): void {
  if (!file) return;
  open(file).catch((cause) => {
    opening.value = {
      name: file.name,
      refusal: `The browser cannot read it (${cause}). Choose one file, and not a folder`,
    };
  });
}

export function chooseFile(): void {
  const input = document.createElement("input");
  input.type = "file";
  input.onchange = () => tryToOpen(input.files?.[0]);
  input.click();
}

export function acceptDrops(): void {
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  const onDrop = (event: DragEvent) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    tryToOpen(event.dataTransfer?.files[0]);
  };
  addEventListener("drop", onDrop, { capture: true });
  addEventListener("popstate", () => {
    opening.value = undefined;
  });
}

const READINGS = [
  { key: "unit", label: "Unit of times that are numbers", choices: ["ns", "us", "ms", "s", "m", "h", "d"] },
  { key: "date_order", label: "Order of day and month", choices: ["dmy", "mdy"] },
  { key: "decimal", label: "Decimal mark", choices: ["point", "comma"] },
  { key: "bad_rows", label: "Rows that cannot be read", choices: ["error", "skip"] },
];

/** Asks only for what the engine cannot work out from the file. */
export function OpenTrace({ name, refusal }: { name: string; refusal?: string }): JSX.Element {
  const [keys, setKeys] = useState<Record<string, string>>({});
  const run = useRun(refusal ? undefined : { ask: "start", file: name, keys });
  const columns = useRef<string[]>([]);
  if (run.problem?.columns?.length) columns.current = run.problem.columns;
  useEffect(() => {
    if (run.isCurrent && run.value) openScenario(run.value, holding(run.value));
  }, [run.isCurrent, run.value]);
  const times = [
    { key: "event_time", label: "Column that says when an event happened", choices: columns.current },
    { key: "arrival_time", label: "Column that says when it arrived", choices: columns.current },
  ];
  const lacksTimes = Boolean(run.problem?.columns?.length) && !(keys.event_time && keys.arrival_time);
  const set = (key: string, value: string) =>
    setKeys(Object.fromEntries(Object.entries({ ...keys, [key]: value }).filter(([, text]) => text)));
  return (
    <section class="card form">
      <h1>Opening {name}</h1>
      <p class="quiet">The file is read in this page. It is sent nowhere.</p>
      {refusal && <Refusal message={refusal} />}
      {lacksTimes ? (
        <p>Two columns are needed, and their names do not say which they are. Please choose them.</p>
      ) : (
        <Status run={run} />
      )}
      {run.problem &&
        [...(columns.current.length > 0 ? times : []), ...(lacksTimes ? [] : READINGS)].map(
          ({ key, label, choices }) => (
            <Menu
              key={key}
              label={label}
              value={keys[key] ?? ""}
              options={[{ value: "", text: "work it out" }, ...choices.map((text) => ({ value: text, text }))]}
              onChange={(value) => set(key, value)}
            />
          ),
        )}
      <button
        type="button"
        onClick={() => {
          opening.value = undefined;
        }}
      >
        Cancel
      </button>
    </section>
  );
}
