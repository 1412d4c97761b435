// Opens a file of the user's own: a scenario, or a trace, whose form is in file-form.tsx.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { address } from "../viewer/address";
import { attachment } from "./engine";
import { at, read, scenarioAt, type Table } from "./scenario";
import { showEdited } from "./work";

/** The engine holds a file twice over, and its events besides. */
const LARGEST_MB = 200;

export interface Opening {
  name: string;
  /** Why it cannot be opened. */
  refusal?: string;
  /** The scenario that reads it so far. */
  scenario?: string;
}

/** The file of events whose form is shown. */
export const opening = signal<Opening | undefined>(undefined);

export function viewFor(root: Table): string {
  return at(root, "trace", "rows") === undefined ? "scale" : "hands";
}

export function fileOf(root: Table): string | undefined {
  const path = at(root, "trace", "path");
  return typeof path === "string" ? path.split(/[/\\]/).at(-1) : undefined;
}

/** Shows a scenario in the view that suits it, with nothing else left in the address. */
export function openScenario(text: string): void {
  const cleared = Object.keys(address.value).flatMap((key) => (key === "toml" ? [] : [[key, null]]));
  opening.value = undefined;
  showEdited(text, { ...Object.fromEntries(cleared), view: viewFor(read(text)) });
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
    openScenario(text);
  } else {
    const wanted = absentFile(read(scenarioAt("") ?? ""));
    attachment.value = { name, bytes: new Uint8Array(await file.arrayBuffer()) };
    opening.value = wanted === name ? undefined : { name };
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

/** The file that a scenario reads, unless the page has it. */
export function absentFile(root: Table): string | undefined {
  const name = fileOf(root);
  return name === attachment.value?.name ? undefined : name;
}

export function AskForFile({ name }: { name: string }): JSX.Element {
  return (
    <section class="card form">
      <p>
        This scenario reads its events from the file <b>{name}</b>. A file is never kept, and is not part of a link.
        Drop it on the page, or choose it.
      </p>
      <button type="button" class="main" onClick={chooseFile}>
        Choose {name}
      </button>
    </section>
  );
}
