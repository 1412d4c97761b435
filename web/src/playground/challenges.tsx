// Three challenges with a score. The engine sets and judges them: see `src/tools/challenge.rs`.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { address, adjust, go, LARGEST_NUMBER, linkTo, numberAt, numbersAt } from "../viewer/address";
import { Menu } from "../viewer/controls";
import type { Attempt, Grade } from "../viewer/data";
import { download } from "../viewer/figure";
import { rounded } from "../viewer/format";
import { keep, kept } from "../viewer/kept";
import { Marked } from "../viewer/message";
import type { Editing } from "../viewer/replay/rails";
import { kinds, type Run, useRun } from "./engine";
import { scaleFor } from "./handlers";
import { LiveReplay, useRecording } from "./live";
import { evenDurations, Slider } from "./slider";
import { Refusal, Status } from "./status";
import { keptLink } from "./work";

/** The seed as it was given, which may be no seed at all. */
const seedText = () => address.value.seed ?? kept.value.seed ?? "1";
const isSeed = (text: string) => /^\d+$/.test(text) && Number(text) <= LARGEST_NUMBER;
const seedAt = () => Number(seedText());
const restart = (challenge = address.value.challenge, seed = seedText()) =>
  linkTo({ view: "challenges", challenge, seed });
const bestScore = (challenge: string) => kept.value[`score ${challenge} ${seedAt()}`];

function useGrade(attempt: Attempt): Run<Grade> {
  return useRun({ ask: "challenge", seed: seedAt(), attempt });
}

/** The points, and the file to hand in. It holds what was done, so that the points can be worked out again. */
function Score({ run, attempt }: { run: Run<Grade>; attempt: Attempt }): JSX.Element | null {
  const student = kept.value.name ?? "";
  const { points = null, lines = [] } = run.value ?? {};
  const { challenge } = attempt;
  useEffect(() => {
    if (run.isCurrent && points !== null && !(Number(bestScore(challenge)) >= points))
      keep(`score ${challenge} ${seedAt()}`, String(points));
  }, [run.isCurrent, points, challenge]);
  const save = () => {
    const result = {
      program: "straggler",
      format: 1,
      student,
      seed: seedAt(),
      attempt,
      points,
    };
    download(`${challenge}-${seedAt()}.json`, `${JSON.stringify(result, null, 2)}\n`, "application/json");
  };
  if (points === null || run.problem) return null;
  return (
    <section class="card score" aria-label="Your score">
      <p class="points" role="status">
        <b>{points}</b> of 100
      </p>
      <div>
        <ul>
          {lines.map((line, index) => (
            <li key={index}>{line}</li>
          ))}
        </ul>
        <div class="row tools">
          <label class="menu">
            <span>Your name</span>
            <input
              type="text"
              class="wide"
              value={student}
              onInput={(event) => keep("name", event.currentTarget.value || null)}
            />
          </label>
          <button type="button" disabled={!run.isCurrent} onClick={save}>
            Save the result to hand in
          </button>
        </div>
        <p class="note">{CHALLENGES[challenge]?.marking}</p>
      </div>
    </section>
  );
}

const WINDOWS = 5;
const WINDOW_S = 10;

function BeTheWatermark(): JSX.Element {
  const attempt = { challenge: "be-the-watermark" as const, closes: numbersAt("closes") ?? [] };
  const run = useGrade(attempt);
  const end = WINDOW_S * (attempt.closes.length + 1);
  const [isOver, now] = [attempt.closes.length >= WINDOWS, Math.max(numberAt("now") ?? 0, attempt.closes.at(-1) ?? 0)];
  // The clock moves on without a step for Back, which would let a player take a wait back.
  const transport = (
    <div class="transport row">
      <button type="button" disabled={now >= 100} onClick={() => adjust({ now: Math.max(now + 1, end) })}>
        {now < end - 1 ? `Run on to ${end} s` : "Wait a second"}
      </button>
      <button
        type="button"
        class="main"
        disabled={now < end}
        onClick={() => adjust({ closes: [...attempt.closes, now].join(".") })}
      >
        Close {end - WINDOW_S} to {end} s
      </button>
    </div>
  );
  return (
    <>
      <Status run={run} />
      <Score run={run} attempt={attempt} />
      <LiveReplay
        run={useRecording(run.value?.scenario)}
        {...(isOver ? {} : { transport, heldAt: now, isBlind: true, span: [0, Math.max(62, now)] })}
      />
    </>
  );
}

function BreakIt(): JSX.Element {
  const [event, ...tenths] = numbersAt("moved") ?? [];
  const [time, arrival] = tenths.map((count) => count / 10);
  const attempt: Attempt = {
    challenge: "break-it",
    moved: event === undefined || time === undefined || arrival === undefined ? null : { event, time, arrival },
  };
  const run = useGrade(attempt);
  const firstLine = (run.value?.scenario.split("\n").findIndex((line) => line.startsWith("event_time")) ?? 0) + 2;
  const editing: Editing = {
    move: (moved, stamp, to) => {
      const times = { time: moved.time, arrival: moved.arrival, [stamp]: Math.max(0, Math.min(60, to)) };
      go(
        {
          moved: [(moved.line ?? 0) - firstLine, Math.round(times.time * 10), Math.round(times.arrival * 10)].join("."),
        },
        "move",
      );
    },
    selectedLine: event === undefined ? undefined : event + firstLine,
  };
  return (
    <>
      <Status run={run} />
      <LiveReplay run={useRecording(run.value?.scenario)} editing={editing} span={[0, 60]} />
      <Score run={run} attempt={attempt} />
    </>
  );
}

const ENTRANTS = {
  timeout: "wait",
  watermark: "bound",
  "k-slack": "slack",
  histogram: "wait",
  percentile: "percentile",
};

function MeetTheGoal(): JSX.Element {
  const [kind, parameter] = Object.entries(ENTRANTS).find(([name]) => name === address.value.kind) ?? [
    "timeout",
    "wait",
  ];
  const fine = { ...evenDurations(1), stops: Array.from({ length: 121 }, (_, tenths) => `${tenths / 10}s`) };
  const value = address.value.value ?? (kind === "percentile" ? "80%" : "0.5s");
  const [rounds, isJudged] = [numberAt("round") ?? 0, address.value.judged !== undefined];
  const setting = { challenge: "meet-the-goal" as const, kind, parameter, value };
  const [practice, attempt] = [useGrade({ ...setting, round: 0 }), { ...setting, round: rounds }];
  const exam = useRun(isJudged ? { ask: "challenge", seed: seedAt(), attempt } : undefined);
  const options = Object.keys(ENTRANTS).map((text) => ({ value: text, text }));
  return (
    <>
      <section class="card">
        <div class="row entry">
          <Menu
            label="Handler"
            value={kind}
            options={options}
            onChange={(next) => go({ kind: next, value: null, judged: null })}
          />
          <Slider
            label={parameter}
            value={value}
            scale={scaleFor(kind, parameter) ?? fine}
            onChange={(next) => go({ value: next, judged: null }, "value")}
          />
          <button type="button" class="main" onClick={() => go({ round: rounds + 1, judged: 1 })}>
            Try it on ten new streams
          </button>
        </div>
        <p class="note">
          <Marked text={`${kinds.find(({ name }) => name === kind)?.summary}.`} />
        </p>
        <p role="status" class="tools">
          {practice.value?.lines[0] ?? "\u00a0"}
        </p>
      </section>
      <Status run={practice} />
      <Status run={exam} />
      {exam.isCurrent && <Score run={exam} attempt={attempt} />}
      <LiveReplay run={useRecording(practice.value?.scenario)} />
    </>
  );
}

interface Challenge {
  title: string;
  gist: string;
  rules: string;
  /** Whether a lecturer can give a mark for it, and how. */
  marking: string;
  View: () => ComponentChildren;
}

const CHALLENGES: Record<string, Challenge> = {
  "be-the-watermark": {
    title: "Be the watermark",
    gist: "You decide when each window closes, without seeing the future.",
    rules:
      "Close each of five windows once you think that all its events have arrived. Events happen about 2.5 s apart, and some take up to 11 s to arrive. A right sum earns 20 points, less one for each second that you waited past the window’s end. A wrong sum earns none.",
    marking: "This is practice, and earns no mark: the same stream can be played again.",
    View: BeTheWatermark,
  },
  "break-it": {
    title: "Break a handler",
    gist: "It gets everything right. Move one event, and do the most harm.",
    rules:
      "This watermark is 3 s behind the newest event, and gets all five windows right. Move one event, at either end of its line. If you move another, the first goes back. Each of the five windows that goes wrong earns 20 points. All five can be had.",
    marking: "This is practice, and earns no mark: one answer fits every seed.",
    View: BreakIt,
  },
  "meet-the-goal": {
    title: "Meet the goal",
    gist: "Tune a handler on one stream. It is judged on ten that you have not seen.",
    rules:
      "The goal is 90% of first results within 2% of the truth, with the least latency. That is the mean wait for a result. Tune on the stream below. Then try your setting on ten new streams of the same kind. Each on which it meets the goal earns up to 10 points: the best fixed wait for that stream, divided by your latency, times 10.",
    marking: "Your lecturer marks the setting on streams that only they have. So a lucky try here gains nothing.",
    View: MeetTheGoal,
  },
};

function SeedField(): JSX.Element {
  return (
    <label class="menu">
      <span>Seed</span>
      <input
        type="text"
        inputMode="numeric"
        class="seed"
        key={seedText()}
        defaultValue={seedText()}
        aria-invalid={!isSeed(seedText())}
        onChange={(event) => location.assign(restart(address.value.challenge, event.currentTarget.value.trim()))}
      />
    </label>
  );
}

function Tiles(): JSX.Element {
  return (
    <div class="tiles">
      {Object.entries(CHALLENGES).map(([key, { title, gist, marking }]) => (
        <a key={key} class="card" href={keptLink(`attempt ${key} ${seedAt()}`) ?? restart(key)}>
          <h2>{title}</h2>
          <p class="quiet">{gist}</p>
          <p class="note">{marking}</p>
          {bestScore(key) !== undefined && (
            <p>
              <b>Your best: {bestScore(key)} of 100</b>
            </p>
          )}
        </a>
      ))}
    </div>
  );
}

export function Challenges(): JSX.Element {
  const [name, challenge] = Object.entries(CHALLENGES).find(([key]) => key === address.value.challenge) ?? [];
  const [seed, link] = [seedText(), linkTo({ ...address.value, seed: seedText() })];
  useLayoutEffect(() => {
    if (!isSeed(seed)) return;
    // A copied link must lead to the same streams.
    if (address.value.seed === undefined) adjust({ seed });
    keep("seed", seed);
    if (name) keep(`attempt ${name} ${Number(seed)}`, link);
  }, [seed, name, link]);
  return (
    <>
      <div class="heading">
        <div>
          <h1>{challenge?.title ?? "Challenges"}</h1>
          <p class="quiet">
            {challenge?.rules ??
              "Each gives up to 100 points, and a small file to hand in. Its stream depends on a seed, which your lecturer may give you."}
          </p>
        </div>
        <SeedField />
        {challenge && (
          <a class="button" href={restart()}>
            Start again
          </a>
        )}
      </div>
      {!isSeed(seed) ? (
        <Refusal
          message={`“${seed.slice(0, 40)}” is not a seed. Enter a whole number from 0 to ${rounded(LARGEST_NUMBER)}, in digits alone.`}
        />
      ) : challenge ? (
        <challenge.View key={`${name} ${seed}`} />
      ) : (
        <Tiles />
      )}
    </>
  );
}
