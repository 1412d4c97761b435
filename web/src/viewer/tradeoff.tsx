// The tradeoff: one score against another, with a curve for each handler.

import { least } from "d3-array";
import { line } from "d3-shape";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type ScoreAxis, scoreAxis } from "./axis";
import type { Curve, Point, ScoreTerm, Style, Variant } from "./data";
import { Canvas, fitted, Text, textWidth, useWidth } from "./figure";
import { percent } from "./format";
import { scoreOf, shownScore } from "./glossary";
import { along, type Box, type Label, nearestOn, placeLabel, type Xy } from "./labels";
import { markColour, palette, textColour } from "./theme";

export interface ChosenAxis {
  score: ScoreTerm;
  log: boolean | null;
}

export interface Spot extends Xy {
  curve: Curve;
  point: Point;
}

interface Named extends Label {
  text: string;
  curve?: Curve;
}

interface Chart {
  frame: Box;
  across: ScoreAxis;
  up: ScoreAxis;
  /** For each curve. */
  spots: Spot[][];
  bound: Xy[];
  labels: Named[];
}

/** Points this close on the screen hide each other, and are shown together. */
const TOGETHER = 7;
const MOST_LABELLED = 8;
const path = line<Xy>(
  ({ x }) => x,
  ({ y }) => y,
);

function layOut(variant: Variant, curves: Curve[], x: ChosenAxis, y: ChosenAxis, width: number, height: number): Chart {
  const frame = { left: 52, top: 26, right: width - 14, bottom: height - 42 };
  const has = (point: Point) => [x, y].every((axis) => scoreOf(point.mean, axis.score.name) !== null);
  const value = (point: Point, axis: ChosenAxis) => scoreOf(point.mean, axis.score.name) ?? 0;
  const values = (axis: ChosenAxis) => [
    ...curves.flatMap((curve) => curve.points.filter(has).map((point) => value(point, axis))),
    ...(axis.score.name === "first_within" ? [variant.confidence] : []),
  ];
  const across = scoreAxis(x.score, values(x), x.log, frame.left + 10, frame.right - 10, 75);
  const up = scoreAxis(y.score, values(y), y.log, frame.bottom - 10, frame.top + 10, 45);
  const spots = curves.map((curve) =>
    curve.points
      .filter(has)
      .map((point) => ({ curve, point, x: across.place(value(point, x)), y: up.place(value(point, y)) })),
  );
  const corners = ["latency_mean_s", "waiting_mean_s"].includes(x.score.name)
    ? (variant.hindsight[y.score.name] ?? [])
    : [];
  const bound = corners
    .map(([latency, score]) => ({ x: across.place(latency), y: up.place(score) }))
    .filter((at) => at.x > frame.left + 10 && at.x <= frame.right && at.y >= frame.top && at.y <= frame.bottom);

  const goalLine =
    y.score.name === "first_within"
      ? [frame.left, frame.right].map((at) => ({ x: at, y: up.place(variant.confidence) }))
      : [];
  const lines = spots.map(along);
  const ink = [...lines.flat(), ...along(bound), ...along(goalLine)];
  const labels: Named[] = [];
  const name = (text: string, own: Xy[], others: Xy[], curve?: Curve) => {
    const taken = labels.map((label) => label.box);
    const label = placeLabel(textWidth(text, 12.5, true), own, others, ink, taken, frame);
    if (label) labels.push({ ...label, text, curve });
  };
  name(
    width < 600 ? "★ fastest" : "★ fastest to meet the goal",
    spots.flat().filter((spot) => spot.point.setting === variant.winner),
    [],
  );
  for (const [index, curve] of curves.length <= MOST_LABELLED ? curves.entries() : []) {
    const isAlone = curve.marks === "" && curves.every((other) => other === curve || other.family !== curve.family);
    const wordings = [curve.name, isAlone ? curve.family : curve.own_name, curve.own_name];
    const text = fitted(
      curve.marks === "" ? wordings : [...wordings, curve.marks.trim()],
      Math.max(130, width / 3),
      12.5,
      true,
    );
    name(text, spots[index] ?? [], lines.filter((_, other) => other !== index).flat(), curve);
  }
  name(`goal: ${percent(variant.confidence)}`, along(goalLine), lines.flat());
  name("hindsight bound", bound, lines.flat());
  return { frame, across, up, spots, bound, labels };
}

export function Marker({ style, x, y, isCross }: Xy & { style: Style; isCross?: boolean }): JSX.Element {
  const [colour, size] = [markColour(style.colour), 2 + 0.45 * style.size];
  if (isCross) return <path d={`M${x - 4} ${y - 4}l8 8m0-8l-8 8`} stroke={colour} stroke-width={2} />;
  const paint = { fill: style.filled ? colour : palette.value.card, stroke: colour, "stroke-width": 1.4 };
  if (style.marker.length === 0) return <circle cx={x} cy={y} r={size} {...paint} />;
  return <polygon points={style.marker.map(([dx, dy]) => `${x + dx * size},${y + dy * size}`).join(" ")} {...paint} />;
}

function Grid({ chart, x, y }: { chart: Chart; x: ChosenAxis; y: ChosenAxis }): JSX.Element {
  const { frame, across, up } = chart;
  const { line: rule, quiet } = palette.value;
  const title = (axis: ChosenAxis, scale: ScoreAxis) => {
    const better = axis.score.more_is_better ? "more is better" : "less is better";
    const texts = [
      `${axis.score.title} (${better}${scale.isLog ? "; log scale" : ""})`,
      axis.score.title + (scale.isLog ? " (log)" : ""),
    ];
    return fitted(texts, frame.right - frame.left, 12.5, true);
  };
  return (
    <g>
      {across.ticks.map(({ at, text }) => (
        <g key={text}>
          <path d={`M${at} ${frame.top}V${frame.bottom}`} stroke={rule} />
          <Text x={at} y={frame.bottom + 12} anchor="middle" colour={quiet}>
            {text}
          </Text>
        </g>
      ))}
      {up.ticks.map(({ at, text }) => (
        <g key={text}>
          <path d={`M${frame.left} ${at}H${frame.right}`} stroke={rule} />
          <Text x={frame.left - 5} y={at} anchor="end" colour={quiet} size={11.5}>
            {text}
          </Text>
        </g>
      ))}
      <Text x={0} y={9} size={12.5} isBold>
        ↑ {title(y, up)}
      </Text>
      <Text x={frame.right} y={frame.bottom + 32} anchor="end" size={12.5} isBold>
        {title(x, across)} →
      </Text>
    </g>
  );
}

function Interval({ spot, chart, x, y }: { spot: Spot; chart: Chart; x: ChosenAxis; y: ChosenAxis }): JSX.Element {
  const ends = (axis: ChosenAxis, scale: ScoreAxis, least: number, most: number) => {
    const [mean, half] = [spot.point.mean, spot.point.interval].map((scores) => scoreOf(scores, axis.score.name) ?? 0);
    return [-1, 1].map((sign) => Math.min(most, Math.max(least, scale.place((mean ?? 0) + sign * (half ?? 0)))));
  };
  const [left, right] = ends(x, chart.across, chart.frame.left, chart.frame.right);
  const [low, high] = ends(y, chart.up, chart.frame.top, chart.frame.bottom);
  return (
    <path
      d={`M${left} ${spot.y}H${right}M${spot.x} ${low}V${high}`}
      stroke={markColour(spot.curve.style.colour)}
      opacity={0.5}
    />
  );
}

export function Readout({ spot, x, y, variant }: { spot: Spot } & Pick<Props, "x" | "y" | "variant">): JSX.Element {
  const figures = [x, y].map(
    ({ score }) => `${score.title}: ${shownScore(spot.point.mean, score.name, variant.confidence)}`,
  );
  return (
    <span class="readout">
      <strong style={{ color: textColour(spot.curve.style.colour) }}>{spot.point.label}</strong>
      <span>
        {[...figures, ...(spot.point.meets_goal ? ["meets the goal"] : []), ...spot.point.doubts].join(" · ")}
      </span>
    </span>
  );
}

interface Props {
  variant: Variant;
  curves: Curve[];
  x: ChosenAxis;
  y: ChosenAxis;
  selected: number | undefined;
  onSelect: (setting: number) => void;
  /** What stands beside a selected point's figures. */
  action: (point: Point) => JSX.Element;
}

export function Tradeoff({ variant, curves, x, y, selected, onSelect, action }: Props): JSX.Element {
  const { box, width } = useWidth();
  const height = width < 600 ? 340 : Math.max(320, Math.min(440, innerHeight - 370));
  const chart = useMemo(() => layOut(variant, curves, x, y, width, height), [variant, curves, x, y, width, height]);
  const [pointed, setPointed] = useState<number>();
  const all = chart.spots.flat();
  const spotOf = (setting: number | null | undefined) => all.find((spot) => spot.point.setting === setting);
  const around = (spot: Spot | undefined) =>
    spot
      ? [spot, ...all.filter((other) => other !== spot && Math.hypot(other.x - spot.x, other.y - spot.y) <= TOGETHER)]
      : [];
  const nearest = (event: MouseEvent) => {
    const { left, top } = box.current?.getBoundingClientRect() ?? new DOMRect();
    const away = (spot: Spot) => Math.hypot(spot.x + left - event.clientX, spot.y + top - event.clientY);
    return least(
      all.filter((spot) => away(spot) < 40),
      away,
    )?.point.setting;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const current = spotOf(pointed ?? selected);
    const own = chart.spots.findIndex((spots) => spots.some((spot) => spot === current));
    const beside = (step: number) =>
      least(chart.spots.at((own + step) % chart.spots.length) ?? [], (spot) => Math.abs(spot.x - (current?.x ?? 0)));
    const next = (step: number) => all.at(((current ? all.indexOf(current) : -1) + step) % all.length);
    const moves: Partial<Record<string, Spot>> = {
      ArrowRight: next(1),
      ArrowLeft: next(-1),
      ArrowDown: beside(1),
      ArrowUp: beside(-1),
    };
    if (event.key === "Enter" && current) onSelect(current.point.setting);
    else if (event.key in moves) setPointed(moves[event.key]?.point.setting);
    else return;
    event.preventDefault();
  };
  const { ink, quiet, accent } = palette.value;
  const [hovered, winner, chosen] = [spotOf(pointed), spotOf(variant.winner), spotOf(selected)];
  const together = around(hovered);
  return (
    <>
      <div
        class="chart"
        ref={box}
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys move from point to point
        tabIndex={0}
        aria-label="The tradeoff. The arrow keys move from point to point, and Enter selects one."
        onKeyDown={onKeyDown}
        onPointerMove={(event) => event.pointerType === "mouse" && setPointed(nearest(event))}
        onPointerLeave={() => setPointed(undefined)}
        onBlur={() => setPointed(undefined)}
        onClick={(event) => {
          const setting = nearest(event);
          if (setting !== undefined) onSelect(setting);
        }}
      >
        {width > 0 && (
          <Canvas name="The tradeoff" width={width} height={height}>
            <Grid chart={chart} x={x} y={y} />
            {y.score.name === "first_within" && (
              <path
                class="goal"
                d={`M${chart.frame.left} ${chart.up.place(variant.confidence)}H${chart.frame.right}`}
                stroke={ink}
                stroke-dasharray="7 4"
              />
            )}
            <path d={path(chart.bound) ?? ""} fill="none" stroke={quiet} stroke-width={1.6} stroke-dasharray="2 4" />
            {[...chart.spots]
              .sort((a, b) => (b[0]?.curve.style.size ?? 0) - (a[0]?.curve.style.size ?? 0))
              .map(
                (spots) =>
                  spots[0] && (
                    <g key={spots[0].curve.name}>
                      <path
                        d={path(spots) ?? ""}
                        fill="none"
                        stroke={markColour(spots[0].curve.style.colour)}
                        stroke-width={spots[0].curve.style.width * 0.8}
                        stroke-linejoin="round"
                      />
                      {spots.map((spot) => (
                        <g
                          class="point"
                          key={spot.point.setting}
                          data-setting={spot.point.label}
                          opacity={spot.point.meets_goal ? 1 : 0.5}
                        >
                          <Interval spot={spot} chart={chart} x={x} y={y} />
                          <Marker style={spot.curve.style} x={spot.x} y={spot.y} isCross={spot.point.is_doubtful} />
                        </g>
                      ))}
                    </g>
                  ),
              )}
            {winner && (
              <circle class="winner" cx={winner.x} cy={winner.y} r={11} fill="none" stroke={ink} stroke-width={2} />
            )}
            {[chosen, hovered].map(
              (spot, index) =>
                spot && (
                  <circle key={index} cx={spot.x} cy={spot.y} r={14} fill="none" stroke={accent} stroke-width={2.5} />
                ),
            )}
            {chart.labels.map(({ text, box: at, anchor, curve }) => {
              const colour = curve ? textColour(curve.style.colour) : text.startsWith("★") ? ink : quiet;
              return (
                <g key={text + curve?.name}>
                  <path d={path([anchor, nearestOn(at, anchor)]) ?? ""} stroke={colour} stroke-width={0.8} />
                  <Text x={at.left} y={(at.top + at.bottom) / 2} size={12.5} colour={colour} isBold hasHalo>
                    {text}
                  </Text>
                </g>
              );
            })}
          </Canvas>
        )}
        {hovered && (
          <div
            class="tip"
            role="status"
            style={{
              [hovered.x > width / 2 ? "left" : "right"]: "8px",
              [hovered.y > height / 2 ? "top" : "bottom"]: "44px",
            }}
          >
            {together.slice(0, 5).map((spot) => (
              <Readout key={spot.point.setting} spot={spot} x={x} y={y} variant={variant} />
            ))}
            {together.length > 5 && `and ${together.length - 5} more here. Select the point to list them all.`}
          </div>
        )}
      </div>
      {chosen && (
        <ul class="selection" aria-label="The settings at the selected point">
          {around(chosen).map((spot) => (
            <li key={spot.point.setting}>
              <Readout spot={spot} x={x} y={y} variant={variant} />
              {action(spot.point)}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
