// "Open…": the user's own work, and the scenarios that ship, by their titles.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { linkTo } from "../viewer/address";
import { capitalised } from "../viewer/format";
import { chooseFile, viewFor } from "./files";
import { at, read, type Table } from "./scenario";
import { keptLink, VIEWS } from "./work";

const GROUPS = [
  "A few events, to move by hand",
  "Long streams",
  "Work that takes time",
  "When watermarks go wrong",
] as const;

function groupOf(root: Table): string {
  if (viewFor(root) === "hands") return GROUPS[0];
  return GROUPS[root.processing ? 2 : String(root.title).startsWith(GROUPS[3]) ? 3 : 1];
}

/** A scenario that reads a file is left out, as the page does not have that. */
function shippedLinks(): { group: string; title: string; link: string }[] {
  return Object.entries(SHIPPED).flatMap(([scenario, text]) => {
    const root = read(text);
    const title = String(root.title ?? scenario).replace(`${GROUPS[3]}: `, "");
    const link = linkTo({ view: viewFor(root), scenario });
    return at(root, "trace", "path") === undefined ? { group: groupOf(root), title: capitalised(title), link } : [];
  });
}

export function OpenMenu(): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  // Reading all scenarios would slow the page's start.
  const [shipped, setShipped] = useState<ReturnType<typeof shippedLinks>>([]);
  const onKeyDown = (event: KeyboardEvent) => {
    const step = ({ ArrowDown: 1, ArrowUp: -1 } as Partial<Record<string, number>>)[event.key];
    if (!step || !list.current) return;
    event.preventDefault();
    list.current.togglePopover(true);
    const items = [...list.current.querySelectorAll<HTMLElement>("a, button")];
    items.at((items.indexOf(event.target as HTMLElement) + step) % items.length)?.focus();
  };
  return (
    <>
      <button type="button" popovertarget="open" onKeyDown={onKeyDown}>
        Open…
      </button>
      <div
        id="open"
        popover="auto"
        ref={list}
        role="dialog"
        aria-label="Scenarios"
        onBeforeToggle={() => setShipped(shippedLinks())}
        onKeyDown={onKeyDown}
        onClick={() => list.current?.hidePopover()}
      >
        <section>
          <h3>Your own</h3>
          <button type="button" onClick={chooseFile}>
            A file of events, or a scenario…
          </button>
          {(["hands", "scale"] as const).map(
            (view) =>
              keptLink(`edits ${view}`) && (
                <a key={view} href={keptLink(`edits ${view}`)}>
                  Your last edits in {VIEWS[view]}
                </a>
              ),
          )}
        </section>
        {GROUPS.map((name) => (
          <section key={name}>
            <h3>{name}</h3>
            {shipped
              .filter(({ group }) => group === name)
              .map(({ title, link }) => (
                <a key={link} href={link}>
                  {title}
                </a>
              ))}
          </section>
        ))}
      </div>
    </>
  );
}
