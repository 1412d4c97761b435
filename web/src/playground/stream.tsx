// Controls for a scenario's stream and query, and the buttons that add trouble to it.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Menu, Toggle } from "../viewer/controls";
import { spokenValue } from "../viewer/format";
import { removals } from "./handlers";
import { at, type Edit, END, isTable, type Path, seconds, type Table, type Toml, tablesAt } from "./scenario";
import { numbers, RATES, type Scale, Slider, spelt, wideDurations } from "./slider";

export interface ControlProps {
  root: Table;
  onEdit: (edits: Edit[], gesture?: string) => void;
}

const SOURCES = ["stream", "source"];
const DELAYS = wideDurations(0.01, 30);

interface Law {
  title: string;
  /** The law whose typical delay is so many seconds. */
  around: (delay: number) => Table;
  sliders: Record<string, { label: string; scale: Scale }>;
}

const LAWS: Record<string, Law> = {
  constant: {
    title: "constant",
    around: (delay) => ({ value: spelt(delay) }),
    sliders: { value: { label: "Delay", scale: DELAYS } },
  },
  uniform: {
    title: "uniform: no tail",
    around: (delay) => ({ min: "0s", max: spelt(delay) }),
    sliders: { max: { label: "Longest", scale: DELAYS } },
  },
  exponential: {
    title: "exponential: short tail",
    around: (delay) => ({ mean: spelt(delay) }),
    sliders: { mean: { label: "Mean", scale: DELAYS } },
  },
  lognormal: {
    title: "lognormal: long tail",
    around: (delay) => ({ median: spelt(delay), sigma: 0.8 }),
    sliders: {
      median: { label: "Median", scale: DELAYS },
      sigma: { label: "Spread", scale: numbers([0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.6, 1.8, 2]) },
    },
  },
  pareto: {
    title: "Pareto: heavy tail",
    around: (delay) => ({ min: spelt(delay), alpha: 1.6, cap: "2m" }),
    sliders: {
      min: { label: "Least", scale: DELAYS },
      alpha: { label: "Alpha", scale: numbers([1.1, 1.2, 1.4, 1.6, 2, 2.5, 3, 4]) },
    },
  },
};

function described(delay: Toml | undefined): { kind: string; law: Law | undefined; typical: number } {
  const kind = isTable(delay) ? String(delay.kind) : "constant";
  const law = Object.hasOwn(LAWS, kind) ? LAWS[kind] : undefined;
  return {
    kind,
    law,
    typical: seconds(isTable(delay) ? delay[Object.keys(law?.sliders ?? {})[0] ?? ""] : delay) || 0.5,
  };
}

function PathSlider({
  root,
  onEdit,
  path,
  label,
  scale,
}: ControlProps & { path: Path; label: string; scale: Scale }): JSX.Element | null {
  const value = at(root, ...path);
  if (value === undefined || typeof value === "object") return null;
  return (
    <Slider
      label={label}
      value={value}
      scale={scale}
      onChange={(next) => onEdit([{ path, value: next }], path.join())}
    />
  );
}

export function SourceControls(props: ControlProps): JSX.Element {
  const sources = tablesAt(props.root, ...SOURCES);
  const [chosen, choose] = useState(0);
  const index = chosen < sources.length ? chosen : 0;
  const [path, delay] = [[...SOURCES, index], sources[index]?.delay];
  const { kind, law, typical } = described(delay);

  const laws = [
    ...Object.entries(LAWS).map(([value, { title }]) => ({ value, text: title })),
    ...(law ? [] : [{ value: kind, text: kind }]),
  ];
  const names = sources.map((source, position) => ({
    value: String(position),
    text: String(source.name ?? `source${position + 1}`),
  }));
  return (
    <fieldset>
      <legend>Stream</legend>
      {sources.length > 1 && (
        <Menu label="Source" value={String(index)} options={names} onChange={(value) => choose(Number(value))} />
      )}
      <PathSlider {...props} path={[...path, "rate"]} label="Rate" scale={RATES} />
      <Menu
        label="Delay law"
        value={kind}
        options={laws}
        onChange={(next) =>
          props.onEdit([{ path: [...path, "delay"], value: { kind: next, ...LAWS[next]?.around(typical) } }])
        }
      />
      <PathSlider {...props} path={[...path, "delay"]} label="Delay" scale={DELAYS} />
      {Object.entries(law?.sliders ?? {}).map(([key, slider]) => (
        <PathSlider key={key} {...props} {...slider} path={[...path, "delay", key]} />
      ))}
    </fieldset>
  );
}

export function QueryControls(props: ControlProps): JSX.Element | null {
  const aggregate = at(props.root, "query", "aggregate");
  if (aggregate === undefined) return null;
  const name = String(isTable(aggregate) ? aggregate.kind : aggregate);
  const options = [...new Set(["count", "sum", "mean", "min", "max", name])].map((text) => ({ value: text, text }));
  // A window must be a small part of the stream, or there is nothing to score.
  const scale = wideDurations(0.1, (seconds(at(props.root, "stream", "duration")) ?? 86_400) / 20);
  return (
    <fieldset>
      <legend>Query</legend>
      <PathSlider {...props} path={["query", "window", "size"]} label="Window" scale={scale} />
      <PathSlider {...props} path={["query", "window", "gap"]} label="Gap" scale={scale} />
      <Menu
        label="Aggregate"
        value={name}
        options={options}
        onChange={(value) => props.onEdit([{ path: ["query", "aggregate"], value }])}
      />
    </fieldset>
  );
}

interface Trouble {
  title: string;
  meaning: string;
  /** What it adds. Each has a name, by which it is taken away again. */
  source: Table;
  handlers: Table[];
}

/** Each is one more source, and the handlers that show the harm or its cure. */
function troubles(root: Table): Trouble[] {
  const first = tablesAt(root, ...SOURCES)[0] ?? {};
  const length = seconds(at(root, "stream", "duration")) ?? 600;
  const part = (share: number) => spelt(Math.max(1, Math.round(length * share)));
  const rate = ((RATES.measure(first.rate ?? "1/s") ?? 1) * Number(first.count ?? 1)) / 4;
  const like = { rate: `${Number(rate.toPrecision(2))}/s`, delay: first.delay, value: first.value };
  const bound =
    tablesAt(root, "handler")
      .map((table) => table.bound ?? table.slack ?? table.wait)
      .find(Boolean) ?? "2s";
  const watermark = { kind: "watermark", bound };
  return [
    {
      title: "Outage",
      meaning: `Some senders go offline for ${spokenValue(part(1 / 16))}, and then send all that has piled up.`,
      source: { name: "offline", ...like, outage: { from: part(0.4), lasts: part(1 / 16) } },
      handlers: [],
    },
    {
      title: "Idle source",
      meaning: `A source is silent for ${spokenValue(part(1 / 4))}. Only a watermark that is kept per source waits for it.`,
      source: { name: "idle", ...like, silence: { from: part(0.25), lasts: part(1 / 4) } },
      handlers: [{ name: "per source", ...watermark, scope: "source" }],
    },
    {
      title: "Future stamp",
      meaning: "Halfway through, one event is stamped an hour ahead. The guarded watermark ignores such stamps.",
      source: {
        name: "wrong clock",
        rate: "0/s",
        timing: "regular",
        skew: "1h",
        phase: [{ from: part(0.5), rate: "1/52w" }],
      },
      handlers: [{ name: "guarded", ...watermark, max_ahead: "1m" }],
    },
    {
      title: "Duplicates",
      meaning: "Some senders send one event in three twice. Waiting cannot cure that, but remembering ids can.",
      source: { name: "retrying", ...like, retry: { share: "33%", after: "500ms" } },
      handlers: [{ name: "with dedupe", ...watermark, dedupe: true }],
    },
  ];
}

export function TroubleControls({ root, onEdit }: ControlProps): JSX.Element {
  const [sources, handlers, all] = [tablesAt(root, ...SOURCES), tablesAt(root, "handler"), troubles(root)];
  const isOn = (trouble: Trouble) =>
    sources.slice(1).some(({ name, ...rest }) => name === trouble.source.name && Object.keys(rest).length > 0);
  const toggle = ({ source, handlers: own }: Trouble, turnsOn: boolean) => {
    const isOwn = (table: Table) => own.some(({ name }) => name === table.name);
    const additions = [
      { path: [...SOURCES, END], value: source },
      ...(handlers.some(isOwn) ? [] : own).map((value) => ({ path: ["handler", END], value })),
    ];
    const spared = handlers.every(isOwn) ? [] : removals(handlers, ["handler"], isOwn);
    onEdit(turnsOn ? additions : [...removals(sources, SOURCES, ({ name }) => name === source.name), ...spared]);
  };
  const { delay, phase } = sources[0] ?? {};
  const spell = at(phase, 0, "delay");
  const setSpell = (turnsOn: boolean) => {
    const length = seconds(at(root, "stream", "duration")) ?? 600;
    const slow = { kind: "lognormal", median: spelt(10 * described(delay).typical), sigma: 0.8 };
    const keys = {
      phase: [{ from: spelt(Math.round((5 * length) / 12)), delay: slow }],
      cycle: spelt(Math.round((7 * length) / 12)),
    };
    onEdit(Object.entries(keys).map(([key, value]) => ({ path: [...SOURCES, 0, key], value: turnsOn ? value : null })));
  };
  return (
    <fieldset>
      <legend>Trouble</legend>
      <div class="row">
        <Toggle isOn={spell !== undefined} title="For a while, delays are ten times as long." onChange={setSpell}>
          Slow spell
        </Toggle>
        {all.map((trouble) => (
          <Toggle
            key={trouble.title}
            isOn={isOn(trouble)}
            title={trouble.meaning}
            onChange={(turnsOn) => toggle(trouble, turnsOn)}
          >
            {trouble.title}
          </Toggle>
        ))}
      </div>
      {spell !== undefined && (
        <p class="note">
          In the spell from {spokenValue(String(at(phase, 0, "from")))} on, a typical delay is{" "}
          {spokenValue(spelt(described(spell).typical))}.
        </p>
      )}
      {all.filter(isOn).map((trouble) => (
        <p key={trouble.title} class="note">
          {trouble.meaning}
        </p>
      ))}
    </fieldset>
  );
}
