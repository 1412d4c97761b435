// report.html: the viewer, fed by what the command recorded.

import { type JSX, render } from "preact";
import { useMemo } from "preact/hooks";
import { go, numberAt, numbersAt } from "../viewer/address";
import { Finding, lanesWith, MOST_LANES, showReplay, VariantMenu, variantAt } from "../viewer/comparison";
import { Menu, ThemeButton } from "../viewer/controls";
import type { Point, Replay, Report, Stretch, Variant } from "../viewer/data";
import { glossary } from "../viewer/glossary";
import { Player } from "../viewer/replay/player";
import { Scorecard } from "../viewer/scorecard";
import { SettingsTable } from "../viewer/table";

interface RecordedProps {
  variant: Variant;
  replay: Replay;
  stretch: Stretch;
  lanes: number[];
}

function RecordedReplay({ variant, replay, stretch, lanes }: RecordedProps): JSX.Element {
  const chosen = lanes.join(".");
  const tracks = useMemo(
    () => chosen.split(".").flatMap((setting) => stretch.tracks.filter((track) => track.setting === Number(setting))),
    [stretch, chosen],
  );
  const options = stretch.tracks
    .toSorted((a, b) => a.setting - b.setting)
    .map((track) => ({ value: String(track.setting), text: track.label }));
  const free = options.filter(({ value }) => !lanes.includes(Number(value)));
  const show = (settings: number[]) => go({ lanes: settings.join("."), step: null, window: null });
  const scores = useMemo(() => {
    const points = variant.curves.flatMap((curve) => curve.points);
    return tracks.map((track) => points.find((point) => point.setting === track.setting)?.mean ?? []);
  }, [variant, tracks]);
  return (
    <Player
      replay={replay}
      stretch={stretch}
      tracks={tracks}
      winner={variant.winner}
      offers={replay.offers.filter((offer) => replay.stretches.some((other) => other.focus === offer.focus))}
      scores={scores}
      control={({ setting }) =>
        options.length > 1 ? (
          <Menu
            label={`Lane ${lanes.indexOf(setting) + 1}`}
            hidesLabel
            value={String(setting)}
            options={[
              { value: String(setting), text: "Change…" },
              ...free,
              ...(lanes.length > 1 ? [{ value: "", text: "Remove this lane" }] : []),
            ]}
            onChange={(value) => show(lanes.flatMap((lane) => (lane !== setting ? lane : value ? Number(value) : [])))}
          />
        ) : undefined
      }
    >
      {lanes.length < MOST_LANES && free.length > 0 && (
        <Menu
          label="Add a lane"
          value=""
          options={[{ value: "", text: "choose a setting" }, ...free]}
          onChange={(value) => show([...lanes, Number(value)])}
        />
      )}
    </Player>
  );
}

function Page({ comparison, replays }: Report): JSX.Element | null {
  const index = variantAt(comparison);
  const [variant, replay] = [comparison.variants[index], replays[index]];
  const stretch = replay?.stretches.find(({ focus }) => focus === numberAt("focus")) ?? replay?.stretches[0];
  if (!variant || !replay || !stretch) return null;
  const isRecorded = (setting: number) => stretch.tracks.some((track) => track.setting === setting);
  const asked = [...new Set(numbersAt("lanes"))].filter(isRecorded).slice(0, MOST_LANES);
  const lanes = asked.length > 0 ? asked : replay.shown;
  const withLane = (setting: number) =>
    isRecorded(setting) ? { lanes: lanesWith(setting, lanes, variant).join("."), step: null, window: null } : {};
  const action = ({ setting }: Point) => {
    const replayIt = () => {
      go(withLane(setting));
      showReplay();
    };
    return isRecorded(setting) ? (
      <button type="button" class="plain" onClick={replayIt}>
        Replay
      </button>
    ) : (
      <span class="note">not recorded</span>
    );
  };
  return (
    <main>
      <div class="heading">
        <div>
          <h1>{comparison.title}</h1>
          <p class="quiet" id="subject">
            {variant.subject}
          </p>
        </div>
        <VariantMenu comparison={comparison} />
        <ThemeButton />
      </div>
      <Finding
        comparison={comparison}
        variant={variant}
        onSelect={(point) => go({ point, ...withLane(point) })}
        action={action}
      />
      <Scorecard variant={variant} />
      <RecordedReplay variant={variant} replay={replay} stretch={stretch} lanes={lanes} />
      <section class="card">
        <h2>Every setting</h2>
        <p class="note">
          {comparison.is_sampled && "This page shows a sample of the settings. All of them are in summary.csv. "}
          Replays are of the first replication. To follow a setting that is not recorded, use{" "}
          <code>straggler explain --setting</code>, or open the scenario in the playground.
        </p>
        <SettingsTable variant={variant} action={action} />
      </section>
    </main>
  );
}

const report: Report = JSON.parse(document.getElementById("data")?.textContent ?? "");
Object.assign(glossary, report.glossary);
render(<Page {...report} />, document.getElementById("app") ?? document.body);
