// Where everything in the tradeoff goes. Many families would hide each other, so each then gets a panel of its own.

import { groups, least } from "d3-array";
import { type ScoreAxis, scoreAxis } from "./axis";
import type { Curve, Point, ScoreTerm, Variant } from "./data";
import { fitted, textWidth } from "./figure";
import { counted, percent } from "./format";
import { scoreOf, shownScore } from "./glossary";
import { along, type Box, type Label, placeLabel, type Xy } from "./labels";

export interface ChosenAxis {
  score: ScoreTerm;
  log: boolean | null;
}

/** Its place is that within its panel. */
export interface Spot extends Xy {
  curve: Curve;
  point: Point;
  corner: Xy;
}

export interface Named extends Label {
  text: string;
  curve?: Curve;
}

export interface Panel {
  corner: Xy;
  /** The family and what it pays, unless the panel has all families. */
  heading?: { curve: Curve; title: string; costs: string };
  /** For each of its own curves. */
  spots: Spot[][];
  labels: Named[];
}

export interface Chart {
  height: number;
  /** These are the same in each panel. */
  frame: Box;
  across: ScoreAxis;
  up: ScoreAxis;
  bound: Xy[];
  goal: Xy[];
  panels: Panel[];
}

export const LABEL_SIZE = 12.5;
export const HEADING_SIZE = 14;
export const HEADING_INDENT = 8;
const MOST_LABELLED = 8;
const MOST_FAMILIES_TOGETHER = 2;
const LEAST_PANEL_WIDTH = 270;
/** The room for the name of an axis, above the panels and below them. */
const TITLE = 20;

export function bestOf(spots: Spot[]): Spot | undefined {
  return spots.find(({ curve, point }) => point.setting === curve.best);
}

/** The hindsight bound ends where it leaves the panel. Past a log axis's floor, it would seem to run flat. */
function boundOf(variant: Variant, x: ChosenAxis, y: ChosenAxis, { frame, across, up }: Omit<Chart, "bound">): Xy[] {
  const isOfLatency = ["latency_mean_s", "waiting_mean_s"].includes(x.score.name);
  const corners = isOfLatency ? (variant.hindsight[y.score.name] ?? []) : [];
  return corners
    .filter(([latency, score]) => across.covers(latency) && up.covers(score))
    .map(([latency, score]) => ({ x: across.place(latency), y: up.place(score) }))
    .filter((at) => at.x > frame.left && at.x <= frame.right && at.y >= frame.top && at.y <= frame.bottom);
}

function headingOf(spots: Spot[][], width: number): Panel["heading"] {
  const bests = spots.flatMap((own) => bestOf(own) ?? own.slice(0, 1));
  const waiting = ({ curve, point }: Spot) => (point.meets_goal ? scoreOf(point.mean, curve.waiting) : null) ?? 1e99;
  const best = least(bests, waiting);
  if (!best) return undefined;
  const revisions = Math.round(scoreOf(best.point.mean, "revisions") ?? 0);
  const costs = !best.point.meets_goal
    ? "No setting meets the goal"
    : `Memory ${shownScore(best.point.mean, "peak_state")}, ${counted(revisions, "revision")}`;
  const fits = spots.length === 1 && textWidth(best.curve.name, HEADING_SIZE, true) <= width;
  return { curve: spots[0]?.[0]?.curve ?? best.curve, title: fits ? best.curve.name : best.curve.family, costs };
}

function labelsOf(variant: Variant, chart: Chart, panel: Panel): Named[] {
  const { frame, bound, goal } = chart;
  const lines = panel.spots.map(along);
  const ink = [...lines.flat(), ...along(bound), ...along(goal)];
  const labels: Named[] = [];
  const name = (texts: string[], own: Xy[], others: Xy[], curve?: Curve) => {
    const text = fitted(texts, frame.right - frame.left, LABEL_SIZE, true);
    const taken = labels.map((label) => label.box);
    const label = placeLabel(textWidth(text, LABEL_SIZE, true), own, others, ink, taken, frame);
    if (label) labels.push({ ...label, text, curve });
  };
  const isCrowded = panel.spots.length > (panel.heading ? MOST_LABELLED / 2 : MOST_LABELLED);
  for (const best of panel.spots.flatMap((own) => bestOf(own) ?? [])) {
    const isWinner = best.point.setting === variant.winner;
    if (!isWinner && (isCrowded || !best.point.meets_goal)) continue;
    name([(isWinner ? "★ " : "") + shownScore(best.point.mean, best.curve.waiting)], [best], [], best.curve);
  }
  for (const [index, own] of isCrowded ? [] : panel.spots.entries()) {
    const curve = own[0]?.curve;
    if (!curve || panel.heading?.title === curve.name) continue;
    const others = lines.filter((_, other) => other !== index).flat();
    name(panel.heading ? [curve.own_name] : [curve.name, curve.own_name], own, others, curve);
  }
  if (panel === chart.panels[0]) {
    name([`goal: ${percent(variant.confidence)}`], along(goal), lines.flat());
    name([panel.heading ? "hindsight" : "hindsight bound"], bound, lines.flat());
  }
  return labels;
}

export function layOut(variant: Variant, curves: Curve[], x: ChosenAxis, y: ChosenAxis, width: number): Chart {
  const families = groups(curves, (curve) => curve.family).map(([, own]) => own);
  const isApart = families.length > MOST_FAMILIES_TOGETHER;
  const sets = isApart ? families : [curves];
  const rows = Math.ceil(sets.length / Math.max(1, Math.floor(width / LEAST_PANEL_WIDTH)));
  const columns = Math.min(Math.ceil(sets.length / rows), sets.length > 4 ? 3 : 4);
  const [panelWidth, panelHeight] = [
    width / columns,
    isApart ? 215 : width < 600 ? 300 : Math.max(280, Math.min(400, innerHeight - 410)),
  ];
  // In one long column, the foot is far off. So both axes are named at the top.
  const top = isApart && columns === 1 ? 2 * TITLE : TITLE;
  const frame = { left: 48, top: isApart ? 40 : 6, right: panelWidth - 14, bottom: panelHeight - 22 };
  const has = (point: Point) => [x, y].every((axis) => scoreOf(point.mean, axis.score.name) !== null);
  const value = (point: Point, axis: ChosenAxis) => scoreOf(point.mean, axis.score.name) ?? 0;
  const values = (axis: ChosenAxis) => [
    ...curves.flatMap((curve) => curve.points.filter(has).map((point) => value(point, axis))),
    ...(axis.score.name === "first_within" ? [variant.confidence] : []),
  ];
  const across = scoreAxis(x.score, values(x), x.log, frame.left + 10, frame.right - 10, 75);
  const up = scoreAxis(y.score, values(y), y.log, frame.bottom - 8, frame.top + (y.score.more_is_better ? 26 : 12), 45);
  const panels = sets.map((own, index): Panel => {
    const corner = { x: (index % columns) * panelWidth, y: top + Math.floor(index / columns) * panelHeight };
    const spotsOf = (curve: Curve) =>
      curve.points
        .filter(has)
        .map((point) => ({ curve, point, corner, x: across.place(value(point, x)), y: up.place(value(point, y)) }));
    const spots = own.map(spotsOf);
    return { corner, spots, heading: isApart ? headingOf(spots, panelWidth - HEADING_INDENT) : undefined, labels: [] };
  });
  const goal =
    y.score.name === "first_within"
      ? [frame.left, frame.right].map((at) => ({ x: at, y: up.place(variant.confidence) }))
      : [];
  const plain = {
    height: top + TITLE + Math.ceil(sets.length / columns) * panelHeight,
    frame,
    across,
    up,
    goal,
    panels,
  };
  const chart = { ...plain, bound: boundOf(variant, x, y, plain) };
  for (const panel of panels) panel.labels = labelsOf(variant, chart, panel);
  return chart;
}
