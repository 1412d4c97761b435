// The engine's messages, which are written for a terminal, as a page shows them.

import type { JSX } from "preact";

/** What a form calls each key of `[trace]`. */
export type Labels = Partial<Record<string, string>>;

/** Backticks mark names and commands. */
export function Marked({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>;
}

const REMEDY = /--[\w-]+ .*? \(in a scenario: (\w+) = ("(?:[^"\\]|\\.)*")\)/g;
const FLAG = /--(event-time|arrival-time|time-format|unit|id)\b/g;

/** A page has no flags. It has the fields of a form, or else the keys of a scenario. */
export function withoutFlags(text: string, labels: Labels = {}): string {
  const named = (key: string) => (labels[key] ? `“${labels[key]}”` : `\`${key}\``);
  const setting = (_: string, key: string, value: string) =>
    labels[key]
      ? `${named(key)} set to ${value === '""' ? "none" : `\`${JSON.parse(value)}\``}`
      : `\`${key} = ${value}\``;
  return text.replace(REMEDY, setting).replace(FLAG, (_, flag: string) => named(flag.replace("-", "_")));
}

export function Message({ text, labels }: { text: string; labels?: Labels }): JSX.Element {
  return <Marked text={withoutFlags(text, labels)} />;
}

const MOST_OPEN = 3;

export function Warnings({ warnings, labels }: { warnings: string[]; labels?: Labels }): JSX.Element | null {
  if (warnings.length === 0) return null;
  const list = (texts: string[]) => (
    <ul>
      {texts.map((text) => (
        <li key={text}>
          <Message text={text} labels={labels} />
        </li>
      ))}
    </ul>
  );
  return (
    <div class="warnings">
      <strong>Before you rely on this</strong>
      {list(warnings.slice(0, MOST_OPEN))}
      {warnings.length > MOST_OPEN && (
        <details>
          <summary>{warnings.length - MOST_OPEN} more</summary>
          {list(warnings.slice(MOST_OPEN))}
        </details>
      )}
    </div>
  );
}
