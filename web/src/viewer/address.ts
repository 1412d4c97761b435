// All that a page shows follows from its address. So a link, a reload and Back restore it, with no code of their own.

import { signal } from "@preact/signals";

export type Address = Partial<Record<string, string>>;
export type Changes = Record<string, string | number | null | undefined>;

/** Browsers limit how often the address may change, so a drag writes it once in so many milliseconds. */
const WRITE_GAP = 300;
/** Changes of one gesture that come within so many milliseconds are one step for Back. */
const PAUSE = 1000;

export function addressOf(link: string): Address {
  return Object.fromEntries(new URLSearchParams(link.slice(1)));
}

export const address = signal(addressOf(location.hash));

let writtenAt = -Infinity;
let delayed = 0;
let latest = { gesture: "", at: 0 };

addEventListener("popstate", () => {
  clearTimeout(delayed);
  delayed = 0;
  latest = { gesture: "", at: 0 };
  address.value = addressOf(location.hash);
});

function hash(of: Address): string {
  return `#${new URLSearchParams(of as Record<string, string>)}`;
}

function write(): void {
  clearTimeout(delayed);
  delayed = 0;
  writtenAt = performance.now();
  history.replaceState(null, "", hash(address.value));
}

// The last state of a gesture must be in the address before the user can reload, or go back.
for (const end of ["pointerup", "touchend", "keyup", "change", "beforeunload"])
  addEventListener(end, () => delayed && write(), { capture: true });

function changed(changes: Changes, from: Address): Address {
  const entries = Object.entries({ ...from, ...changes }).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(entries.map(([key, value]) => [key, String(value)]));
}

/** The link to an address that has these keys alone. */
export function linkTo(keys: Changes): string {
  return hash(changed(keys, {}));
}

/** Changes the address where it stands, so that Back passes over it. A null removes its key. */
export function adjust(changes: Changes): void {
  address.value = changed(changes, address.value);
  const wait = writtenAt + WRITE_GAP - performance.now();
  if (wait <= 0) write();
  else delayed ||= setTimeout(write, wait);
}

/** Changes the address as a step that Back undoes. The changes of one `gesture`, such as a drag, are one step. */
export function go(changes: Changes, gesture = ""): void {
  const goesOn = gesture !== "" && gesture === latest.gesture && performance.now() - latest.at < PAUSE;
  latest = { gesture, at: performance.now() };
  if (goesOn) {
    adjust(changes);
    return;
  }
  if (delayed) write();
  address.value = changed(changes, address.value);
  history.pushState(null, "", hash(address.value));
}

/** The engine takes whole numbers of 32 bits. */
export const LARGEST_NUMBER = 2 ** 32 - 1;

/** A whole number of zero or more in the address. Anyone can edit an address, so anything else counts as absent. */
export function numberAt(key: string): number | undefined {
  return numbersAt(key)?.[0];
}

/** Such numbers with points between them. */
export function numbersAt(key: string): number[] | undefined {
  const text = address.value[key];
  const numbers = text !== undefined && /^\d+(\.\d+)*$/.test(text) ? text.split(".").map(Number) : undefined;
  return numbers?.every((number) => number <= LARGEST_NUMBER) ? numbers : undefined;
}
