// The tradeoff: one score against another, with a curve for each handler.

import { least } from "d3-array";
import { line } from "d3-shape";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ScoreAxis } from "./axis";
import {
  bestOf,
  type Chart,
  type ChosenAxis,
  HEADING_INDENT,
  HEADING_SIZE,
  LABEL_SIZE,
  layOut,
  type Panel,
  type Spot,
} from "./chart";
import type { Curve, Point, Style, Variant } from "./data";
import { Canvas, fitted, Text, useWidth } from "./figure";
import { scoreOf, shownScore } from "./glossary";
import { nearestOn, type Xy } from "./labels";
import { markColour, palette, textColour } from "./theme";

/** Points this close, in one panel or in two, are listed together. */
const TOGETHER = 7;
const path = line<Xy>(
  ({ x }) => x,
  ({ y }) => y,
);

export function Marker({ style, x, y, isCross }: Xy & { style: Style; isCross?: boolean }): JSX.Element {
  const [colour, size] = [markColour(style.colour), 2 + 0.45 * style.size];
  if (isCross) return <path d={`M${x - 4} ${y - 4}l8 8m0-8l-8 8`} stroke={colour} stroke-width={2} />;
  const paint = { fill: style.filled ? colour : palette.value.card, stroke: colour, "stroke-width": 1.4 };
  if (style.marker.length === 0) return <circle cx={x} cy={y} r={size} {...paint} />;
  return <polygon points={style.marker.map(([dx, dy]) => `${x + dx * size},${y + dy * size}`).join(" ")} {...paint} />;
}

function Titles({ chart, x, y, width }: { chart: Chart; x: ChosenAxis; y: ChosenAxis; width: number }): JSX.Element {
  const title = (axis: ChosenAxis, scale: ScoreAxis) => {
    const better = axis.score.more_is_better ? "more is better" : "less is better";
    const texts = [
      `${axis.score.title} (${better}${scale.isLog ? "; log scale" : ""})`,
      axis.score.title + (scale.isLog ? " (log)" : ""),
    ];
    return fitted(texts, width - 20, LABEL_SIZE, true);
  };
  return (
    <g>
      <Text x={0} y={9} size={LABEL_SIZE} isBold>
        ↑ {title(y, chart.up)}
      </Text>
      {chart.panels.length > 1 && chart.panels.every((panel) => panel.corner.x === 0) && (
        <Text x={0} y={25} size={LABEL_SIZE} isBold>
          → {title(x, chart.across)}
        </Text>
      )}
      <Text x={width} y={chart.height - 10} anchor="end" size={LABEL_SIZE} isBold>
        {title(x, chart.across)} →
      </Text>
    </g>
  );
}

function Grid({ chart: { frame, across, up } }: { chart: Chart }): JSX.Element {
  const { line: rule, quiet } = palette.value;
  return (
    <g>
      {across.ticks.map(({ at, text }) => (
        <g key={text}>
          <path d={`M${at} ${frame.top}V${frame.bottom}`} stroke={rule} />
          <Text x={at} y={frame.bottom + 10} anchor="middle" colour={quiet} size={11.5}>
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

/** A search tries many values next to its answer. Their markers would be one blot. */
function apart(spots: Spot[]): Spot[] {
  const drawn = [bestOf(spots) ?? []].flat();
  for (const spot of spots)
    if (drawn.every((other) => Math.hypot(other.x - spot.x, other.y - spot.y) > 1.5 * TOGETHER)) drawn.push(spot);
  return drawn.reverse();
}

function PanelView({
  panel,
  chart,
  x,
  y,
  variant,
}: { panel: Panel; chart: Chart } & Pick<Props, "x" | "y" | "variant">): JSX.Element {
  const { ink, quiet, faint } = palette.value;
  const others = chart.panels.filter((other) => other !== panel).flatMap((other) => other.spots);
  const widestFirst = panel.spots.toSorted((a, b) => (b[0]?.curve.style.size ?? 0) - (a[0]?.curve.style.size ?? 0));
  const winner = panel.spots.flat().find((spot) => spot.point.setting === variant.winner);
  return (
    <g class="panel" transform={`translate(${panel.corner.x} ${panel.corner.y})`}>
      {panel.heading && (
        <>
          <Text
            x={HEADING_INDENT}
            y={17}
            size={HEADING_SIZE}
            colour={textColour(panel.heading.curve.style.colour)}
            isBold
          >
            {panel.heading.title}
          </Text>
          <Text x={HEADING_INDENT} y={34} colour={quiet}>
            {panel.heading.costs}
          </Text>
        </>
      )}
      <Grid chart={chart} />
      <path d={others.map((spots) => path(spots)).join("")} fill="none" stroke={faint} opacity={0.6} />
      {chart.goal.length > 0 && <path class="goal" d={path(chart.goal) ?? ""} stroke={ink} stroke-dasharray="7 4" />}
      <path
        class="bound"
        d={path(chart.bound) ?? ""}
        fill="none"
        stroke={quiet}
        stroke-width={1.6}
        stroke-dasharray="2 4"
      />
      {widestFirst.map(
        (spots) =>
          spots[0] && (
            <g key={spots[0].curve.name}>
              <path
                d={path(spots) ?? ""}
                fill="none"
                stroke={markColour(spots[0].curve.style.colour)}
                stroke-width={panel.heading && spots[0].curve.style.width > 0 ? 2.2 : spots[0].curve.style.width * 0.8}
                stroke-linejoin="round"
              />
              {apart(spots).map((spot) => (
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
      {winner && <circle class="winner" cx={winner.x} cy={winner.y} r={10} fill="none" stroke={ink} stroke-width={2} />}
      {panel.labels.map(({ text, box, anchor, curve }) => {
        const colour = curve ? textColour(curve.style.colour) : quiet;
        return (
          <g key={text + curve?.name}>
            <path d={path([anchor, nearestOn(box, anchor)]) ?? ""} stroke={colour} stroke-width={0.8} />
            <Text x={box.left} y={(box.top + box.bottom) / 2} size={LABEL_SIZE} colour={colour} isBold hasHalo>
              {text}
            </Text>
          </g>
        );
      })}
    </g>
  );
}

function Readout({ spot, x, y, variant }: { spot: Spot } & Pick<Props, "x" | "y" | "variant">): JSX.Element {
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
  const chart = useMemo(() => layOut(variant, curves, x, y, width), [variant, curves, x, y, width]);
  const { height } = chart;
  const [pointed, setPointed] = useState<number>();
  const lines = chart.panels.flatMap((panel) => panel.spots);
  const all = lines.flat();
  const spotOf = (setting: number | null | undefined) => all.find((spot) => spot.point.setting === setting);
  const around = (spot: Spot | undefined) =>
    spot
      ? [spot, ...all.filter((other) => other !== spot && Math.hypot(other.x - spot.x, other.y - spot.y) <= TOGETHER)]
      : [];
  const nearest = (event: MouseEvent) => {
    const { left, top } = box.current?.getBoundingClientRect() ?? new DOMRect();
    const away = (spot: Spot) =>
      Math.hypot(spot.corner.x + spot.x + left - event.clientX, spot.corner.y + spot.y + top - event.clientY);
    return least(
      all.filter((spot) => away(spot) < 40),
      away,
    )?.point.setting;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const current = spotOf(pointed ?? selected);
    const own = lines.findIndex((spots) => spots.some((spot) => spot === current));
    const beside = (step: number) =>
      least(lines.at((own + step) % lines.length) ?? [], (spot) => Math.abs(spot.x - (current?.x ?? 0)));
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
  const [hovered, chosen] = [spotOf(pointed), spotOf(selected)];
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
            <Titles chart={chart} x={x} y={y} width={width} />
            {chart.panels.map((panel, index) => (
              <PanelView key={index} {...{ panel, chart, x, y, variant }} />
            ))}
            {[chosen, hovered].map(
              (spot, index) =>
                spot && (
                  <circle
                    key={index}
                    cx={spot.corner.x + spot.x}
                    cy={spot.corner.y + spot.y}
                    r={13}
                    fill="none"
                    stroke={palette.value.accent}
                    stroke-width={2.5}
                  />
                ),
            )}
          </Canvas>
        )}
        {hovered && (
          <div
            class="tip"
            role="status"
            style={{
              [hovered.corner.x + hovered.x > width / 2 ? "left" : "right"]: "8px",
              [hovered.corner.y + hovered.y > height / 2 ? "top" : "bottom"]: "44px",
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
