// What the course consists of: lessons, their parts, and each part's questions.

import { type Edit, type Path, shipped, type Table, type Toml } from "../scenario";
import { evenDurations, type Scale } from "../slider";
import type { Goal } from "./goal";
import type { Column } from "./tables";

/** A parameter that goes with one choice of a menu alone. */
export interface Needs {
  choice: string;
  edit: Edit;
}

/** The one thing that a question lets the student change, once they have answered. */
export type Control =
  | { kind: "slider"; lane: number; label: string; path: Path; scale: Scale }
  | { kind: "menu"; lane: number; label: string; path: Path; choices: Record<string, Toml | null>; needs?: Needs }
  | { kind: "drag" };

/** A prediction to make, and the replay that answers it. In its texts, backticks mark code. */
export interface Question {
  /** What the student has to know in order to answer. A line break starts a paragraph. */
  story: string;
  /** The lanes. Without them, those of the part's scenario. */
  handlers?: Table[];
  edits?: Edit[];
  /** The position among the true windows of the one to show, in a long stream. */
  focus?: number;
  /** Until the answer, the replay is held at this time, in seconds on the stream's clock or as a UTC date. */
  heldAt?: number | string;
  question: string;
  options: string[];
  /** The position of the right option. */
  answer: number;
  explanation: string;
  /** The scores to set side by side after the answer, where the lanes alone would not show it. */
  scores?: Column[];
  /** The lane whose results are also shown as the table that a consumer would hold. */
  consumer?: number;
  control: Control;
  task: string;
  goal: Goal;
}

export interface Scenario {
  text: string;
  /** Its path in the repository, unless it is written in the page. */
  file?: string;
}

export interface Part {
  /** Its address, which others have linked to. For a story, the name of its file in `scenarios/lessons/`. */
  name: string;
  title: string;
  gist: string;
  scenario: Scenario;
  questions: Question[];
}

export interface Lesson {
  title: string;
  /** The notebook of the same lesson, without its ending. It is also the lesson's address. */
  notebook: string;
  gist: string;
  parts: Part[];
  /** What to remember, shown after its last answer. */
  summary: string[];
}

export function fromFile(name: string): Scenario {
  return { text: shipped(name) ?? "", file: `scenarios/${name}.toml` };
}

/** The events that are written in a scenario that ships. */
export function rowsOf(name: string): string {
  return shipped(name)?.split('"""\n')[1] ?? "";
}

export const DRAG: Control = { kind: "drag" };

export const SECONDS = evenDurations(10);

export const DROP_OR_CORRECT = { drop: null, correct: "correct" };

export function slider(lane: number, parameter: string, scale: Scale): Control {
  return { kind: "slider", lane, label: parameter, path: ["handler", lane, parameter], scale };
}

export function menu(lane: number, parameter: string, choices: Record<string, Toml | null>, needs?: Needs): Control {
  return { kind: "menu", lane, label: parameter.replace("_", " "), path: ["handler", lane, parameter], choices, needs };
}
