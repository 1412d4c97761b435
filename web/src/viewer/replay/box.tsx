// A window's box in a lane.

import type { JSX } from "preact";
import { Text, textWidth } from "../figure";
import { palette } from "../theme";
import { type BoxLine, type Face, HEAD_SIZE, linesOf, NOTE_SIZE, PADDING, spokenFace } from "./faces";
import { LINE, type Placed } from "./layout";

function Line({
  line,
  x,
  y,
  width,
  colour,
}: {
  line: BoxLine;
  x: number;
  y: number;
  width: number;
  colour: string;
}): JSX.Element {
  const { quiet } = palette.value;
  const { struck = "", text, isHead } = line;
  const struckWidth = struck ? textWidth(struck, NOTE_SIZE) + (text ? 6 : 0) : 0;
  const fits = (size: number) => struckWidth + textWidth(text, size, true) <= width - 2 * PADDING;
  const size = isHead ? (fits(14) ? 14 : HEAD_SIZE) : NOTE_SIZE;
  const start = x + (width - struckWidth - textWidth(text, size, isHead)) / 2;
  return (
    <>
      {struck && (
        <g class="struck">
          <Text x={start} y={y} size={NOTE_SIZE} colour={quiet}>
            {struck}
          </Text>
          <path d={`M${start - 1} ${y}h${textWidth(struck, NOTE_SIZE) + 2}`} stroke={quiet} />
        </g>
      )}
      <Text x={start + struckWidth} y={y} size={size} colour={isHead ? colour : quiet} isBold={isHead}>
        {text}
      </Text>
    </>
  );
}

interface Props {
  placed: Placed;
  face: Face;
  height: number;
  colour: string;
  laneName: string;
  isSelected: boolean;
  onSelect: (() => void) | undefined;
}

export function WindowBox({ placed, face, height, colour, laneName, isSelected, onSelect }: Props): JSX.Element {
  const { x, y, width, slot } = placed;
  const { card, ink, faint, right, rightFill, wrong, wrongFill, accent } = palette.value;
  const paint = {
    open: { fill: card, stroke: colour, text: ink },
    right: { fill: rightFill, stroke: right, text: right },
    wrong: { fill: wrongFill, stroke: wrong, text: wrong },
    missing: { fill: card, stroke: wrong, text: wrong },
    plain: { fill: card, stroke: faint, text: ink },
  }[face.look];
  const lines = linesOf(face, width);
  const gap = Math.min(LINE + 3, (height - 4) / lines.length);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onSelect?.();
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button
    <g
      class={`result ${face.look}`}
      role="button"
      tabindex={onSelect ? 0 : undefined}
      aria-label={`${laneName}, ${slot.name}: ${spokenFace(face)}`}
      aria-pressed={isSelected}
      onClick={onSelect}
      onKeyDown={onKeyDown}
    >
      <rect
        x={x + 1}
        y={y}
        width={width - 2}
        height={height}
        rx={6}
        fill={paint.fill}
        stroke={isSelected ? accent : paint.stroke}
        stroke-width={isSelected ? 3 : 1.2}
        stroke-dasharray={face.look === "open" || face.look === "missing" ? "4 3" : undefined}
      />
      {lines.map((line, index) => (
        <Line
          key={index}
          {...{ line, x, width }}
          y={y + height / 2 + (index - (lines.length - 1) / 2) * gap}
          colour={paint.text}
        />
      ))}
    </g>
  );
}
