// A table of bars: what each handler pays to meet the goal.

import { max } from "d3-array";
import type { JSX } from "preact";
import type { Curve, Variant } from "./data";
import { Canvas, fitted, SaveFigure, Text, useWidth, wrapped } from "./figure";
import { spokenSetting } from "./format";
import { scoreOf, shownScore } from "./glossary";
import { markColour, palette, textColour } from "./theme";

const MOST_ROWS = 12;

/** The score that stands for `score` in a verdict on this curve. */
function judged(curve: Curve, score: string): string {
  return score === "waiting_mean_s" ? curve.waiting : score;
}

export function Scorecard({ variant }: { variant: Variant }): JSX.Element {
  const { box, width } = useWidth();
  const { line, band, quiet, wrong } = palette.value;
  const rows = variant.curves.slice(0, MOST_ROWS).flatMap((curve) => {
    return curve.points.filter((point) => point.setting === curve.best).map((point) => ({ curve, point }));
  });
  // A phone has no room for names beside the bars, so they go above.
  const isNarrow = width < 620;
  const names = isNarrow ? 0 : Math.min(330, 0.36 * width);
  const column = (width - names) / variant.costs.length;
  const [heading, height] = isNarrow ? [36, 74] : [48, 42];
  const title = `What each handler pays to get ${variant.goal}`;
  const notes = [
    "Each is at its fastest setting that meets the goal, or else at its most accurate. Less is better. A full bar is the largest in its column, however small that is.",
    ...variant.notes,
    ...(variant.curves.length > MOST_ROWS ? [`It leaves out ${variant.curves.length - MOST_ROWS} more handlers.`] : []),
  ];
  return (
    <section class="card" id="scorecard">
      <header>
        <h2>{title}</h2>
        <SaveFigure name="scorecard" title={title} notes={notes} />
      </header>
      <div ref={box}>
        {width > 0 && (
          <Canvas name={title} width={width} height={heading + rows.length * height}>
            {variant.costs.map((cost, index) => {
              const size = isNarrow ? 11 : 12;
              const titles = wrapped(
                cost.title,
                isNarrow && !cost.title.includes(" ") ? Infinity : column - 2,
                size,
                true,
              );
              return [...titles, ...(isNarrow ? [] : wrapped(cost.meaning, column - 10, 11).slice(0, 2))].map(
                (text, row) => (
                  <Text
                    key={cost.score + text}
                    x={names + index * column}
                    y={9 + 14 * row}
                    size={row < titles.length ? size : 11}
                    isBold={row < titles.length}
                    colour={row < titles.length ? undefined : quiet}
                  >
                    {text}
                  </Text>
                ),
              );
            })}
            {rows.map(({ curve, point }, row) => {
              const room = isNarrow ? width : names - 12;
              const bars = isNarrow ? 36 : 0;
              return (
                <g key={curve.name} transform={`translate(0 ${heading + row * height})`}>
                  <path d={`M0 0H${width}`} stroke={line} />
                  <Text x={0} y={13} size={13} isBold colour={textColour(curve.style.colour)}>
                    {fitted([(point.setting === variant.winner ? "★ " : "") + curve.name], room, 13, true)}
                  </Text>
                  <Text x={0} y={29} size={11.5} colour={point.doubts.length > 0 ? wrong : quiet}>
                    {fitted([[...point.doubts, spokenSetting(point.tag)].filter(Boolean).join("; ")], room, 11.5)}
                  </Text>
                  {variant.costs.map(({ score }, index) => {
                    const largest = max(rows, (other) => scoreOf(other.point.mean, judged(other.curve, score))) || 1;
                    const bar = { x: names + index * column, y: bars + 24, height: 8, rx: 2 };
                    const share = Math.max(0, (scoreOf(point.mean, judged(curve, score)) ?? 0) / Math.abs(largest));
                    return (
                      <g key={score}>
                        <Text x={bar.x} y={bars + 13} size={isNarrow ? 12 : 13}>
                          {shownScore(point.mean, judged(curve, score))}
                        </Text>
                        <rect {...bar} width={column - 12} fill={band} />
                        <rect {...bar} width={share * (column - 12)} fill={markColour(curve.style.colour)} />
                      </g>
                    );
                  })}
                </g>
              );
            })}
          </Canvas>
        )}
      </div>
      <p class="note">{notes.join(" ")}</p>
    </section>
  );
}
