// The finding and its tradeoff, with the controls that choose what it shows.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { address, type Changes, go, numberAt, numbersAt } from "./address";
import type { ChosenAxis } from "./chart";
import { Menu, Toggle } from "./controls";
import type { Comparison, Point, ScoreAxis, Variant } from "./data";
import { SaveFigure } from "./figure";
import { glossary, scoreNamed } from "./glossary";
import { Warnings } from "./message";
import { Marker, Tradeoff } from "./tradeoff";

export const MOST_LANES = 5;
/** What a replay's address holds. It means nothing for other settings or another stream. */
export const NO_REPLAY: Changes = { lanes: null, focus: null, step: null, window: null, point: null };

export function variantAt(comparison: Comparison): number {
  return Math.min(numberAt("variant") ?? 0, comparison.variants.length - 1);
}

export function VariantMenu({ comparison }: { comparison: Comparison }): JSX.Element | null {
  const options = comparison.variants.map((variant, index) => ({ value: String(index), text: variant.label }));
  const choose = (variant: string) => go({ ...NO_REPLAY, variant });
  return options.length > 1 ? (
    <div>
      <Menu label="Variant" value={String(variantAt(comparison))} options={options} onChange={choose} />
      {comparison.all_variants > options.length && (
        <p class="warnings" id="left-out">
          This page has only the first {options.length} of {comparison.all_variants} variants. All are in summary.csv.
        </p>
      )}
    </div>
  ) : null;
}

/** The lanes with this setting in them. It takes the place of one from its curve, or of the last if all are taken. */
export function lanesWith(setting: number, lanes: number[], variant: Variant): number[] {
  const curveOf = (lane: number) => variant.curves.find(({ points }) => points.some((point) => point.setting === lane));
  const sibling = lanes.map(curveOf).indexOf(curveOf(setting));
  return lanes.includes(setting) ? lanes : lanes.toSpliced(sibling >= 0 ? sibling : MOST_LANES - 1, 1, setting);
}

export function showReplay(): void {
  const replay = document.getElementById("replay");
  replay?.scrollIntoView({ block: "start" });
  replay?.focus({ preventScroll: true });
}

function useAxis(key: "x" | "y", usual: ScoreAxis): ChosenAxis {
  const [name, scale] = [address.value[key], address.value[`${key}scale`]];
  return useMemo(() => {
    const score = scoreNamed(name) ?? scoreNamed(usual.score);
    if (!score) throw new Error(`there is no score ${usual.score}`);
    return { score, log: scale === undefined ? (score.name === usual.score ? usual.log : null) : scale === "log" };
  }, [name, scale, usual.score, usual.log]);
}

function AxisMenus({ label, name, axis }: { label: string; name: string; axis: ChosenAxis }): JSX.Element {
  const scores = glossary.scores.map((score) => ({ value: score.name, text: score.title }));
  const scales = [{ value: "", text: "auto" }, ...["linear", "log"].map((text) => ({ value: text, text }))];
  return (
    <span class="row">
      <Menu label={label} value={axis.score.name} options={scores} onChange={(score) => go({ [name]: score })} />
      <Menu
        label={`${label}: scale`}
        hidesLabel
        value={address.value[`${name}scale`] ?? ""}
        options={scales}
        onChange={(scale) => go({ [`${name}scale`]: scale || null })}
      />
    </span>
  );
}

interface Props {
  comparison: Comparison;
  variant: Variant;
  onSelect: (setting: number) => void;
  action: (point: Point) => JSX.Element;
  /** Those that are not the variant's own. */
  warnings?: string[];
  /** What stands beside the button that saves the figure. */
  tools?: JSX.Element;
}

const KEY =
  "A time on a curve is the least wait at which that handler meets the goal. Any grey curves are the other families. The dotted one is hindsight: a handler that knows the future.";

export function Finding({ comparison, variant, onSelect, action, warnings = [], tools }: Props): JSX.Element {
  const [x, y] = [useAxis("x", comparison.axes[0]), useAxis("y", comparison.axes[1])];
  const hidden = numbersAt("hide") ?? [];
  const hiddenText = hidden.join(".");
  const curves = useMemo(
    () => variant.curves.filter((_, index) => !hiddenText.split(".").includes(String(index))),
    [variant, hiddenText],
  );
  const hide = (index: number, isShown: boolean) =>
    go({ hide: (isShown ? hidden.filter((other) => other !== index) : [...hidden, index]).join(".") || null });
  const notes = [
    `Each point is one setting. Pale ones miss the goal of ${variant.goal}. Bars are 95% intervals. A cross marks a setting that stalled, was overloaded, or never answered over 5% of the windows.`,
    "The hindsight bound is the best that waiting could do, if it knew the future. An estimate can cross it.",
    ...variant.notes,
  ];
  const [answer, ...rest] = variant.headline;
  return (
    <section class="card" id="tradeoff">
      <Warnings warnings={[...warnings, ...variant.warnings]} />
      <header>
        <h2 id="finding">
          {answer} <span>{rest.join(" ")}</span>
        </h2>
        <div class="saves">
          {tools}
          <SaveFigure
            name="tradeoff"
            title={variant.headline.join(" ")}
            notes={[`${variant.subject}.`, KEY, ...variant.remarks, ...notes]}
          />
        </div>
      </header>
      <Tradeoff
        variant={variant}
        curves={curves}
        x={x}
        y={y}
        selected={numberAt("point")}
        onSelect={onSelect}
        action={action}
      />
      <p class="note">{[KEY, ...variant.remarks.slice(0, 3)].join(" ")}</p>
      <details>
        <summary>How to read it, and other axes</summary>
        <p class="note">{notes.join(" ")}</p>
        <div class="row">
          <AxisMenus label="Across" name="x" axis={x} />
          <AxisMenus label="Up" name="y" axis={y} />
        </div>
        <div class="row">
          {variant.curves.map((curve, index) => (
            <Toggle key={curve.name} isOn={!hidden.includes(index)} onChange={(isShown) => hide(index, isShown)}>
              <svg width="16" height="16" aria-hidden="true">
                <Marker style={{ ...curve.style, size: 6 }} x={8} y={8} />
              </svg>
              {curve.name}
            </Toggle>
          ))}
        </div>
      </details>
    </section>
  );
}
