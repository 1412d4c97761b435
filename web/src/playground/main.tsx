// The playground: its bar at the top, and the view that the address names.

import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Address, address, linkTo } from "../viewer/address";
import { Menu, ThemeButton } from "../viewer/controls";
import { AtScale } from "./at-scale";
import { Challenges } from "./challenges";
import { startEngine } from "./engine";
import { acceptDrops, chooseFile, OpenTrace, opening, openScenario } from "./files";
import { HandsOn } from "./hands-on";
import { Lessons } from "./lessons/view";
import { scenarioAt, shipped } from "./scenario";
import { FEW_EVENTS, MANY_EVENTS } from "./starters";
import { Refusal } from "./status";

const VIEWS = { hands: "Hands on", scale: "At scale", lessons: "Lessons", challenges: "Challenges" };
/** Where each of the first two views was left, so that its tab leads back there. */
const visited: Partial<Record<string, Address>> = {};

function OpenMenu(): JSX.Element {
  const options = [
    { value: "", text: "Open…" },
    { value: "file", text: "a CSV or scenario of your own…" },
    ...Object.keys(SHIPPED).map((name) => ({ value: name, text: name })),
  ];
  const [, redraw] = useState({});
  const open = (name: string) => {
    const text = shipped(name);
    if (text === undefined) chooseFile();
    else openScenario(text, { scenario: name });
    redraw({});
  };
  return <Menu label="Open" hidesLabel value="" options={options} onChange={open} />;
}

function ShareButton(): JSX.Element {
  const [text, setText] = useState<string>();
  const copy = async () => {
    const link = new URL(linkTo(address.value), location.href).href;
    // A page from plain http has no clipboard.
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    setText(isCopied ? "Copied" : "Copy the address above");
    setTimeout(() => setText(undefined), 2500);
  };
  return (
    <button type="button" onClick={copy} aria-live="polite">
      {text ?? "Copy link"}
    </button>
  );
}

function View({ view }: { view: string }): JSX.Element {
  if (opening.value) return <OpenTrace key={opening.value.name} {...opening.value} />;
  if (view === "lessons") return <Lessons />;
  if (view === "challenges") return <Challenges />;
  const scenario = scenarioAt(view === "scale" ? MANY_EVENTS : FEW_EVENTS);
  if (scenario === undefined)
    return (
      <Refusal message="The scenario in this link cannot be read. The link may have been cut short: copy all of it, or choose a view above" />
    );
  visited[view] = address.value;
  // Another scenario starts afresh, so that the figures of the last one are not shown under its title.
  return view === "scale" ? (
    <AtScale key={address.value.scenario} scenario={scenario} />
  ) : (
    <HandsOn key={address.value.scenario} scenario={scenario} />
  );
}

function App(): JSX.Element {
  const view = Object.keys(VIEWS).find((name) => name === address.value.view) ?? "hands";
  const screen = [view, address.value.lesson, address.value.part, address.value.challenge].join();
  useEffect(() => {
    if (screen) scrollTo(0, 0);
  }, [screen]);
  return (
    <>
      <header class="top">
        <a class="brand" href={linkTo({ view: "hands" })}>
          <svg width="38" height="12" aria-hidden="true">
            <circle cx="5" cy="6" r="4.5" fill="#d55e00" />
            <circle cx="22" cy="6" r="4.5" fill="currentColor" />
            <circle cx="33" cy="6" r="4.5" fill="currentColor" />
          </svg>
          Straggler
        </a>
        <nav>
          {Object.entries(VIEWS).map(([name, title]) => (
            <a
              key={name}
              href={linkTo({ ...(name === view ? {} : visited[name]), view: name })}
              aria-current={name === view ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        <div class="actions">
          <OpenMenu />
          <ShareButton />
          <ThemeButton />
        </div>
      </header>
      <main>
        <View view={view} />
      </main>
    </>
  );
}

const root = document.getElementById("app") ?? document.body;
startEngine().then(
  () => {
    acceptDrops();
    render(<App />, root);
  },
  (cause) =>
    render(
      <Refusal message={`The engine cannot start (${cause}). It needs a browser with WebAssembly turned on`} />,
      root,
    ),
);
