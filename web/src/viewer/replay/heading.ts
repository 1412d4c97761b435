// Where a lane's name, control and costs go: beside its drawing on a wide screen, and else above it.

import { textWidth, wrapped } from "../figure";
import type { Costs } from "./costs";

/** A place for a line. `y` is its middle. */
export interface Line {
  x: number;
  y: number;
  width: number;
}

export interface TextLine extends Line {
  text: string;
  role: "title" | "detail" | "verdict" | "label" | "value" | "price";
}

/** What there is to place. */
export interface Caption {
  title: string;
  detail: string;
  hasControl: boolean;
  costs: Costs | undefined;
}

export interface Heading {
  lines: TextLine[];
  control: Line | undefined;
  bottom: number;
}

export const NAME_GUTTER = 250;
export const COSTS_WIDTH = 290;
export const SIZES = { title: 14, detail: 11.5, verdict: 12.5, label: 11, value: 13.5, price: 13.5 };
/** Where each cell of the costs starts, as a share of their width. */
const CELLS = [0, 0.29, 0.58, 0.79];
const CONTROL = { least: 185, most: 300, height: 26 };
const INDENT = 11;
/** Below this width, a figure is laid out for a phone. */
export const PHONE = 620;

export function isBold(role: TextLine["role"]): boolean {
  return role !== "detail" && role !== "label";
}

/** Lines of text, one below the other. */
class Column {
  readonly lines: TextLine[] = [];

  constructor(
    readonly x: number,
    readonly width: number,
    public bottom: number,
  ) {}

  row(height: number): Line {
    this.bottom += height;
    return { x: this.x, y: this.bottom - height / 2, width: this.width };
  }

  write(whole: string, role: TextLine["role"]): void {
    for (const text of whole ? wrapped(whole, this.width, SIZES[role], isBold(role)) : [])
      this.lines.push({ ...this.row(SIZES[role] + 3), text, role });
  }

  tabulate({ verdict, cells, note }: Costs): void {
    this.write(verdict, "verdict");
    const [above, below] = [this.row(14), this.row(16)];
    for (const [index, { label, value, isPrice }] of cells.entries()) {
      const x = this.x + (CELLS[index] ?? 0) * this.width;
      this.lines.push(
        { ...above, x, text: label, role: "label" },
        { ...below, x, text: value, role: isPrice ? "price" : "value" },
      );
    }
    this.write(note, "label");
  }
}

export function headingOf(caption: Caption, top: number, width: number, hasGutter: boolean): Heading {
  const { title, detail, hasControl, costs } = caption;
  const isStacked = width < PHONE;
  const nameWidth = hasGutter ? NAME_GUTTER : isStacked ? width : width - COSTS_WIDTH - 12;
  const names = new Column(INDENT, nameWidth - INDENT, top + 4);
  const spare = Math.min(CONTROL.most, names.width - textWidth(title, SIZES.title, true) - 12);
  let control: Line | undefined;
  if (hasControl && !hasGutter && spare >= CONTROL.least) {
    const row = names.row(CONTROL.height);
    names.lines.push({ ...row, text: title, role: "title" });
    control = { x: nameWidth - spare, y: row.y, width: spare };
  } else names.write(title, "title");
  names.write(detail, "detail");
  if (hasControl) control ??= names.row(CONTROL.height);
  const figures = isStacked
    ? new Column(INDENT, names.width, names.bottom + 2)
    : new Column(width - COSTS_WIDTH, COSTS_WIDTH, top + 4);
  if (costs) figures.tabulate(costs);
  return { lines: [...names.lines, ...figures.lines], control, bottom: Math.max(names.bottom, figures.bottom) };
}
