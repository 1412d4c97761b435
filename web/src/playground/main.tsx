// The playground: its bar at the top, and the view that the address names.

import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { address, linkTo } from "../viewer/address";
import { ThemeButton } from "../viewer/controls";
import { AtScale } from "./at-scale";
import { Challenges } from "./challenges";
import { startEngine } from "./engine";
import { FileForm } from "./file-form";
import { AskForFile, absentFile, acceptDrops, opening } from "./files";
import { HandsOn } from "./hands-on";
import { Heading, StartAgain } from "./heading";
import { Keeping, Welcome } from "./keeping";
import { Lessons } from "./lessons/view";
import { OpenMenu } from "./open-menu";
import { read, scenarioAt } from "./scenario";
import { FIVE_LANES, MANY_EVENTS } from "./starters";
import { Refusal } from "./status";
import { linkToView, resume, VIEWS, type ViewName, viewOf } from "./work";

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
  if (opening.value) return <FileForm key={opening.value.name} {...opening.value} />;
  if (view === "lessons") return <Lessons />;
  if (view === "challenges") return <Challenges />;
  const scenario = scenarioAt(view === "scale" ? MANY_EVENTS : FIVE_LANES);
  if (scenario === undefined)
    return (
      <Refusal message="The scenario in this link cannot be read. The link may have been cut short: copy all of it, or choose a view above" />
    );
  const root = read(scenario);
  const absent = absentFile(root);
  if (absent !== undefined)
    return (
      <>
        <Heading scenario={scenario} root={root}>
          <StartAgain />
        </Heading>
        <AskForFile name={absent} />
      </>
    );
  // Another scenario starts afresh, so that the figures of the last one are not shown under its title.
  return view === "scale" ? (
    <AtScale key={address.value.scenario} scenario={scenario} root={root} />
  ) : (
    <HandsOn key={address.value.scenario} scenario={scenario} root={root} />
  );
}

/** Lessons and challenges open on their lists, which lead on to where they were left. */
function linkOfTab(tab: ViewName): string {
  return tab === "hands" || tab === "scale" ? linkToView(tab) : linkTo({ view: tab });
}

function App({ lastPlace }: { lastPlace: string | undefined }): JSX.Element {
  const view = viewOf(address.value.view);
  const [opened] = useState(address.value);
  const screen = [view, address.value.lesson, address.value.part, address.value.challenge].join();
  useEffect(() => {
    if (screen) scrollTo(0, 0);
  }, [screen]);
  return (
    <>
      <header class="top">
        <a class="brand" href={linkToView("hands")}>
          <svg width="38" height="12" aria-hidden="true">
            <circle cx="5" cy="6" r="4.5" fill="#d55e00" />
            <circle cx="22" cy="6" r="4.5" fill="currentColor" />
            <circle cx="33" cy="6" r="4.5" fill="currentColor" />
          </svg>
          Straggler
        </a>
        <nav>
          {Object.entries(VIEWS).map(([name, title]) => (
            <a key={name} href={linkOfTab(viewOf(name))} aria-current={name === view ? "page" : undefined}>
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
        {lastPlace && address.value === opened && <Welcome link={lastPlace} />}
        <View view={view} />
        <Keeping />
      </main>
    </>
  );
}

const root = document.getElementById("app") ?? document.body;
startEngine().then(
  () => {
    acceptDrops();
    render(<App lastPlace={resume()} />, root);
  },
  (cause) =>
    render(
      <Refusal message={`The engine cannot start (${cause}). It needs a browser with WebAssembly turned on`} />,
      root,
    ),
);
