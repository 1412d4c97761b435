// A scenario's title, and the comment with which it opens.

import type { ComponentChildren, JSX } from "preact";
import { address, linkTo } from "../viewer/address";
import { commentOf, type Table } from "./scenario";
import { viewOf } from "./work";

/** Leads back to the view's first scenario. It always has its room, or the first drag would move the figure. */
export function StartAgain(): JSX.Element {
  const { toml, scenario, view } = address.value;
  return (
    <a class={(toml ?? scenario) === undefined ? "again unused" : "again"} href={linkTo({ view: viewOf(view) })}>
      Start again
    </a>
  );
}

export function Heading({
  scenario,
  root,
  children,
}: {
  scenario: string;
  root: Table;
  children?: ComponentChildren;
}): JSX.Element {
  const comment = commentOf(scenario);
  return (
    <div class="heading">
      <div>
        <h1>{typeof root.title === "string" ? root.title.slice(0, 200) : "Your scenario"}</h1>
        {comment && (
          <details>
            <summary>What it shows</summary>
            <pre>{comment}</pre>
          </details>
        )}
        {children}
      </div>
    </div>
  );
}
