// The scores and the families by name. Each page fills this in before it draws anything.

import type { FamilyTerm, Glossary, Scores, ScoreTerm } from "./data";
import { percent, quantity } from "./format";

export const glossary: Glossary = { scores: [], families: {} };

export function scoreNamed(name: string | undefined): ScoreTerm | undefined {
  return glossary.scores.find((score) => score.name === name);
}

export function scoreOf(scores: Scores, name: string): number | null {
  return scores[glossary.scores.findIndex((score) => score.name === name)] ?? null;
}

/** `confidence` is the share of results that the goal asks to be within the tolerance. */
export function shownScore(scores: Scores, name: string, confidence = 1): string {
  const value = scoreOf(scores, name);
  if (value === null) return "–";
  return name.endsWith("_within") ? percent(value, confidence) : quantity(value, scoreNamed(name)?.unit ?? "number");
}

export function familyOf(name: string): FamilyTerm {
  return glossary.families[name] ?? { title: name, colour: [102, 102, 102] };
}
