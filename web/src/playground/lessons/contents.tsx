// The list of lessons, each with its parts.

import type { JSX } from "preact";
import { addressOf, linkTo } from "../../viewer/address";
import { keptLink } from "../work";
import { LESSONS, linkToPlace, NOTEBOOK_ONLY, PLACES, placeAt, THE_END } from "./course";
import type { Lesson, Part } from "./lesson";
import { keptGuess, tally } from "./progress";

function About({ number, title, gist, notebook }: { number: number } & Omit<Lesson, "parts" | "summary">): JSX.Element {
  return (
    <div>
      <h2>
        <span class="quiet">{number}</span> {title}
      </h2>
      <p class="quiet">{gist}</p>
      <p class="note">
        <code>{notebook}.ipynb</code>
      </p>
    </div>
  );
}

function PartLink({ part }: { part: Part }): JSX.Element {
  const places = PLACES.filter((place) => place.part === part);
  const { answered } = tally(places);
  return (
    <li>
      <a href={linkTo({ view: "lessons", lesson: part.name })}>{part.title}</a>{" "}
      {answered > 0 && <b class="tick">{answered === places.length ? "✓" : `${answered} of ${places.length}`}</b>}{" "}
      <span class="quiet">{part.gist}</span>
    </li>
  );
}

/** It leads to the first open question from where the student was last. */
function Onwards(): JSX.Element {
  const { answered } = tally(PLACES);
  const { lesson, part } = addressOf(keptLink("place lessons") ?? "");
  const last = placeAt(lesson, Number(part ?? 0));
  const open = [...PLACES.slice(last ? PLACES.indexOf(last) : 0), ...PLACES].find(
    (place) => keptGuess(place) === undefined,
  );
  return (
    <p class="row tools">
      <a class="button main" href={open ? linkToPlace(open) : linkTo({ view: "lessons", lesson: THE_END })}>
        {!open ? "See how you did" : answered > 0 ? `Continue: ${open.part.title}` : `Start: ${open.part.title}`}
      </a>
      {answered > 0 && `You have answered ${answered} of ${PLACES.length} questions.`}
    </p>
  );
}

export function Contents(): JSX.Element {
  return (
    <div class="course">
      <div class="heading">
        <div>
          <h1>Lessons</h1>
          <p class="quiet">
            Events reach a system late and out of order. When should it answer, and what does that cost? Take the
            lessons in order. In each part you predict what will happen, see what does, and then change one thing. Each
            lesson also has a notebook, for those who write Python.
          </p>
          <Onwards />
        </div>
      </div>
      {LESSONS.map((lesson, index) => (
        <section key={lesson.title} class="card">
          <About number={index + 1} {...lesson} />
          <ol>
            {lesson.parts.map((part) => (
              <PartLink key={part.name} part={part} />
            ))}
          </ol>
        </section>
      ))}
      {NOTEBOOK_ONLY.map((lesson, index) => (
        <section key={lesson.title} class="card">
          <About number={LESSONS.length + index + 1} {...lesson} />
          <p class="quiet">Notebook only, as you write code in it.</p>
        </section>
      ))}
    </div>
  );
}
