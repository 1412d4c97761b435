// What the page says about a student's kept work: how to go on with it, and how to clear it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { addressOf } from "../viewer/address";
import { canKeep, forgetAll } from "../viewer/kept";
import { placeAt } from "./lessons/course";
import { VIEWS, viewOf } from "./work";

export function Welcome({ link }: { link: string }): JSX.Element {
  const { view, lesson, part } = addressOf(link);
  const title = placeAt(lesson, Number(part ?? 0))?.part.title;
  return (
    <p class="welcome row">
      Welcome back. You were in {title ? `the lesson “${title}”` : VIEWS[viewOf(view)]}.
      <a class="button main" href={link}>
        Continue
      </a>
    </p>
  );
}

export function Keeping(): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  const clear = () => {
    location.hash = "view=hands";
    forgetAll();
    setAsking(false);
  };
  if (!canKeep.value) {
    return (
      <footer class="row">
        This browser does not let the page keep your work, so it goes when you close the tab. “Copy link” keeps a
        scenario.
      </footer>
    );
  }
  return isAsking ? (
    <footer class="row">
      Clear your answers, scores, name and edits? That cannot be undone.
      <button type="button" onClick={clear}>
        Yes, clear it all
      </button>
      <button type="button" onClick={() => setAsking(false)}>
        Keep it
      </button>
    </footer>
  ) : (
    <footer class="row">
      Your work is kept in this browser, and is sent nowhere.
      <button type="button" class="plain" onClick={() => setAsking(true)}>
        Clear my work
      </button>
    </footer>
  );
}
