// One question of a lesson: a prediction, its answer, and one control to try.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { address, adjust, go, linkTo, numberAt } from "../../viewer/address";
import { Marked } from "../../viewer/message";
import { LiveReplay, useEventEditing, useRecording } from "../live";
import { edited, holding, scenarioAt } from "../scenario";
import { Contents } from "./contents";
import { laneControl } from "./control";
import { LESSONS, linkToPlace, type Place, placeAfter, placeAt, THE_END } from "./course";
import { Ending } from "./ending";
import type { Lesson } from "./lesson";
import { forget, keepGuess, keptGuess } from "./progress";
import { ConsumerTable, ScoreTable } from "./tables";
import { Task } from "./task";

const dock = () => document.querySelector<HTMLElement>(".dock");
const isDocked = () => getComputedStyle(dock() ?? document.body).position === "sticky";

function showLanes(): void {
  const stage = document.querySelector(".stage")?.getBoundingClientRect();
  const height = dock()?.offsetHeight ?? 0;
  // It keeps this size, or news of a task would cover the lanes that it is about.
  dock()?.style.setProperty("max-height", `${height}px`);
  const free = innerHeight - height;
  const lane = document.querySelector(".lane")?.getBoundingClientRect();
  if (stage && lane) scrollBy(0, Math.min(lane.top, Math.max(stage.top, stage.bottom - free)));
}

function Options({ place, guess }: { place: Place; guess: number | undefined }): JSX.Element {
  const { question } = place;
  const choose = (index: number) => {
    keepGuess(place, index);
    adjust({ guess: index });
    // Where the question covers the foot of the screen, the lanes come to rest just above it.
    if (isDocked()) requestAnimationFrame(showLanes);
  };
  const verdictOn = (index: number) =>
    guess === undefined ? "" : index === question.answer ? "right" : index === guess ? "wrong" : "other";
  return (
    <fieldset class="question">
      <legend>
        <Marked text={question.question} />
      </legend>
      {question.options.map((option, index) => (
        <button
          key={option}
          type="button"
          class={verdictOn(index)}
          aria-disabled={guess !== undefined}
          onClick={() => guess === undefined && choose(index)}
        >
          {{ right: "✓ ", wrong: "✗ ", other: "", "": "" }[verdictOn(index)]}
          {option}
        </button>
      ))}
    </fieldset>
  );
}

function Whereabouts({ lesson, part, question }: Place): JSX.Element {
  const counter = <T,>(word: string, all: T[], one: T) =>
    all.length > 1 ? [`${word} ${all.indexOf(one) + 1} of ${all.length}`] : [];
  return (
    <p class="note">
      <a href={linkTo({ view: "lessons" })}>
        Lesson {LESSONS.indexOf(lesson) + 1}: {lesson.title}
      </a>
      <br />
      {[...counter("Part", lesson.parts, part), ...counter("Question", part.questions, question)].join(" · ")}
    </p>
  );
}

function Summary({ lesson }: { lesson: Lesson }): JSX.Element {
  return (
    <section class="card" id="summary">
      <h2>What to remember from lesson {LESSONS.indexOf(lesson) + 1}</h2>
      <ul>
        {lesson.summary.map((point) => (
          <li key={point}>
            <Marked text={point} />
          </li>
        ))}
      </ul>
      <p class="note">
        Its exercises in Python are in the notebook <code>{lesson.notebook}.ipynb</code>.
      </p>
    </section>
  );
}

function wayOn(here: Place, next: Place | undefined): { text: string; link: string } {
  if (!next) return { text: "Finish the course", link: linkTo({ view: "lessons", lesson: THE_END }) };
  const link = linkToPlace(next);
  if (next.part === here.part) return { text: "Next question", link };
  if (next.lesson === here.lesson) return { text: "Next part", link };
  return { text: `Next: lesson ${LESSONS.indexOf(next.lesson) + 1}`, link };
}

function QuestionPage({ place }: { place: Place }): JSX.Element {
  const { lesson, part, question } = place;
  const given = useMemo(
    () =>
      edited(part.scenario.text, [
        ...(question.handlers ? [{ path: ["handler"], value: question.handlers }] : []),
        ...(question.edits ?? []),
      ]),
    [part, question],
  );
  const [guess, scenario] = [numberAt("guess") ?? keptGuess(place), scenarioAt(given) ?? given];
  const isAnswered = guess !== undefined;
  const run = useRecording(scenario, undefined, numberAt("focus") ?? question.focus);
  const replay = run.value?.replay;
  const stretch = replay?.stretches[0];
  const consumed = stretch?.tracks[question.consumer ?? -1];
  const { editing } = useEventEditing(scenario, run);
  const heldAt =
    (typeof question.heldAt === "string" ? Date.parse(question.heldAt) / 1000 : (question.heldAt ?? -Infinity)) -
    (stretch?.origin ?? 0);
  const next = placeAfter(place);
  const onwards = wayOn(place, next);
  const table = isAnswered && replay && stretch && question.scores && (
    <ScoreTable replay={replay} stretch={stretch} columns={question.scores} />
  );
  // Two lanes just fit a projector, and a table above them would hide the second.
  const isPair = stretch?.tracks.length === 2;
  const [isFolded, setFolded] = useState(false);
  const askAgain = () => {
    setFolded(false);
    forget(place);
    dock()?.style.removeProperty("max-height");
    adjust({ guess: null, step: null, window: null });
  };
  return (
    <div class="split lesson">
      <section class="card story" aria-label="The lesson">
        <Whereabouts {...place} />
        <h1>{part.title}</h1>
        {question.story.split("\n").map((paragraph) => (
          <p key={paragraph} class={isAnswered ? "quiet" : undefined}>
            <Marked text={paragraph} />
          </p>
        ))}
      </section>
      <div class="picture">
        {!isPair && table}
        {isAnswered && stretch && consumed && <ConsumerTable stretch={stretch} track={consumed} />}
        <LiveReplay
          run={run}
          heldAt={isAnswered ? undefined : heldAt}
          editing={isAnswered && question.control.kind === "drag" ? editing : undefined}
          control={isAnswered ? (track) => laneControl(question.control, scenario, stretch, track) : undefined}
        />
        {isPair && table}
        <p class="note" id="origin">
          {part.scenario.file ? (
            <>
              The scenario is based on <code>{part.scenario.file}</code>.
            </>
          ) : (
            "The scenario is written in this page."
          )}{" "}
          {isAnswered && (
            <a href={linkTo({ view: "hands", ...holding(scenario), focus: stretch?.focus })}>
              Open it with all controls
            </a>
          )}
        </p>
      </div>
      {isAnswered && next?.lesson !== lesson && <Summary lesson={lesson} />}
      <section class={isFolded && isAnswered ? "card dock folded" : "card dock"} aria-label="The question">
        <div class="asking">
          <Options place={place} guess={guess} />
          <div role="status" class="verdict">
            {isAnswered && (
              <p>
                <b>{guess === question.answer ? "Right." : "Not quite."}</b> <Marked text={question.explanation} />
              </p>
            )}
          </div>
          {isAnswered && <Task place={place} scenario={scenario === given ? undefined : scenario} run={run} />}
        </div>
        {isAnswered && (
          <div class="row onwards">
            <a class="button main" href={onwards.link}>
              {onwards.text}
            </a>
            {scenario !== given ? (
              <button type="button" class="plain" onClick={() => go({ toml: null })}>
                Undo my changes
              </button>
            ) : (
              <button type="button" class="plain" onClick={askAgain}>
                Ask me again
              </button>
            )}
            <button type="button" class="plain fold" aria-expanded={!isFolded} onClick={() => setFolded(!isFolded)}>
              {isFolded ? "Show" : "Hide"}
            </button>
          </div>
        )}
      </section>
    </div>
  );
}

export function Lessons(): JSX.Element {
  const number = numberAt("part") ?? 0;
  const place = placeAt(address.value.lesson, number);
  if (address.value.lesson === THE_END) return <Ending />;
  return place ? <QuestionPage key={`${place.part.name} ${number}`} place={place} /> : <Contents />;
}
