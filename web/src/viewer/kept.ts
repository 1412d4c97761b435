// What the browser keeps between visits: texts, each under a name. Where storage is denied, they last for this visit.

import { signal } from "@preact/signals";

/** Other pages may share the storage, as all pages on disk do in some browsers. */
const PREFIX = "straggler:";

/** False once the browser has refused to read or to write. */
export const canKeep = signal(true);

function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    canKeep.value = false;
    return undefined;
  }
}

function stored(): Partial<Record<string, string>> {
  const entries = withStorage((storage) => Object.entries(storage)) ?? [];
  return Object.fromEntries(
    entries.filter(([key]) => key.startsWith(PREFIX)).map(([key, text]) => [key.slice(PREFIX.length), text]),
  );
}

export const kept = signal(stored());

// Each text is stored by itself, so two tabs do not overwrite each other's work.
addEventListener("storage", () => {
  kept.value = stored();
});

/** A null forgets it. */
export function keep(name: string, text: string | null): void {
  if ((kept.peek()[name] ?? null) === text) return;
  kept.value = { ...kept.peek(), [name]: text ?? undefined };
  withStorage((storage) => (text === null ? storage.removeItem(PREFIX + name) : storage.setItem(PREFIX + name, text)));
}

export function forgetAll(): void {
  for (const name of Object.keys(kept.peek())) keep(name, null);
}
