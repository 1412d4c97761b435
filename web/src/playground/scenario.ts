// A scenario is its text. The controls read that and write into it, and the address holds it.

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { address, type Changes } from "../viewer/address";
import { askNow } from "./engine";

export type Toml = string | number | boolean | Toml[] | Table;
export interface Table {
  [key: string]: Toml | undefined;
}
export type Path = (string | number)[];

/** A null removes what the path leads to, and the position `END` adds to a list. */
export interface Edit {
  path: Path;
  value: Toml | null;
}

export const END = 1_000_000;
/** A link is refused if its scenario would be longer than this, in bytes. */
const LONGEST = 4 << 20;

let lastRead = { scenario: "", root: {} as Table };

/** Empty if it is not TOML. Many controls read the same text, so the last answer is kept. */
export function read(scenario: string): Table {
  if (scenario !== lastRead.scenario) lastRead = { scenario, root: (askNow({ ask: "read", scenario }) ?? {}) as Table };
  return lastRead.root;
}

export function edited(scenario: string, edits: Edit[]): string {
  return askNow({ ask: "edit", scenario, edits }) ?? scenario;
}

/** Each slider measures all its stops whenever it is drawn. */
const knownSeconds = new Map<string, number | undefined>();

export function seconds(value: Toml | undefined): number | undefined {
  const text = String(value);
  if (!knownSeconds.has(text)) knownSeconds.set(text, askNow({ ask: "seconds", text }));
  return knownSeconds.get(text);
}

export function isTable(value: Toml | undefined): value is Table {
  return typeof value === "object" && !Array.isArray(value);
}

export function at(root: Toml | undefined, ...path: Path): Toml | undefined {
  return path.reduce<Toml | undefined>(
    (value, part) => (typeof value === "object" ? (value as Table)[part] : undefined),
    root,
  );
}

export function tablesAt(root: Table, ...path: Path): Table[] {
  const list = at(root, ...path);
  return Array.isArray(list) ? list.filter(isTable) : [];
}

export function shipped(name: string): string | undefined {
  return Object.hasOwn(SHIPPED, name) ? SHIPPED[name] : undefined;
}

/** The part of the address that holds this text. */
export function holding(scenario: string): Changes {
  const packed = btoa(strFromU8(deflateSync(strToU8(scenario)), true));
  return { toml: packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "") };
}

let latest = { packed: "", text: undefined as string | undefined };

function unpacked(packed: string): string | undefined {
  try {
    const bytes = strToU8(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), true);
    // No text packs to less than a thousandth, so only a long link can fill this.
    const room = Math.min(LONGEST, 1100 * bytes.length);
    const text = inflateSync(bytes, { out: new Uint8Array(room) });
    return text.length < room ? strFromU8(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The scenario in the address, or else `usual`. Undefined if the link is damaged. */
export function scenarioAt(usual: string): string | undefined {
  const { toml, scenario } = address.value;
  if (toml === undefined) return scenario === undefined ? usual : shipped(scenario);
  if (toml !== latest.packed) latest = { packed: toml, text: unpacked(toml) };
  return latest.text;
}

/** The comment with which a scenario opens. */
export function commentOf(scenario: string): string {
  return (scenario.match(/^(#.*\n)+/)?.[0] ?? "").replace(/^# ?/gm, "").trimEnd();
}
