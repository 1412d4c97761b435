// The end of the course: how far the student has come, the five families once more, and what to do next.

import type { JSX } from "preact";
import { linkTo } from "../../viewer/address";
import { FIVE_FAMILIES } from "./6-five-families";
import { linkToPlace, NOTEBOOK_ONLY, PLACES } from "./course";
import { keptGuess, tally } from "./progress";

export function Ending(): JSX.Element {
  const { answered, right, tried } = tally(PLACES);
  const open = PLACES.find((place) => keptGuess(place) === undefined);
  return (
    <section class="card form" id="ending">
      <h1>{open ? "The end of the course" : "You have finished the course"}</h1>
      <p>
        You answered {answered} of the {PLACES.length} questions, and {right} of your answers were right. You did{" "}
        {tried} of the tasks. {open && <a href={linkToPlace(open)}>Go to the first open question.</a>}
      </p>
      <h2>No family handles late events for free</h2>
      <ul>
        {FIVE_FAMILIES.summary.map((point) => (
          <li key={point}>{point}</li>
        ))}
      </ul>
      <h2>What next</h2>
      <ul>
        <li>
          Test yourself in <a href={linkTo({ view: "challenges" })}>the challenges</a>.
        </li>
        <li>
          Race the families <a href={linkTo({ view: "scale" })}>at scale</a>, or drop a file of your own events on this
          page.
        </li>
        <li>
          If you write Python, go on with the notebooks {NOTEBOOK_ONLY.map(({ title }) => `“${title}”`).join(" and ")}.
        </li>
      </ul>
    </section>
  );
}
