// A student's work, as the browser keeps it: where they were, what they edited, their answers and their scores.

import { effect } from "@preact/signals";
import { address, addressOf, adjust, type Changes, go, linkTo } from "../viewer/address";
import { keep, kept } from "../viewer/kept";
import { holding } from "./scenario";

export const VIEWS = { hands: "Hands on", scale: "At scale", lessons: "Lessons", challenges: "Challenges" };
export type ViewName = keyof typeof VIEWS;

export function viewOf(name: string | undefined): ViewName {
  return (Object.keys(VIEWS) as ViewName[]).find((view) => view === name) ?? "hands";
}

/** A kept link. Whatever another page may have stored under its name, it leads into this one. */
export function keptLink(name: string): string | undefined {
  const link = kept.value[name];
  return link === undefined ? undefined : linkTo(addressOf(link));
}

/** Where a view was left. */
export function linkToView(view: ViewName): string {
  return keptLink(`place ${view}`) ?? linkTo({ view });
}

/** Shows a scenario that the user has changed. It is kept apart, so that opening another does not lose it. */
export function showEdited(scenario: string, more: Changes = {}, gesture = ""): void {
  go({ ...holding(scenario), ...more }, gesture);
  const view = viewOf(address.value.view);
  if (view !== "lessons") keep(`edits ${view}`, linkTo({ view, toml: address.value.toml }));
}

/** Opens Hands on as it was left, unless a link says otherwise. Gives the place where the last visit ended. */
export function resume(): string | undefined {
  const isBare = Object.keys(address.value).length === 0;
  const [last, hands] = [keptLink("place"), keptLink("place hands")];
  if (isBare && hands) adjust(addressOf(hands));
  let isOpening = isBare;
  effect(() => {
    const view = viewOf(address.value.view);
    const isPlain = Object.keys(address.value).every((key) => key === "view");
    // An open explanation would scroll the page away from the welcome.
    const link = linkTo({ ...address.value, view, window: null });
    // A lesson's contents are no place to go on from, but a view that was reset stays reset.
    if (!isPlain || view === "hands" || view === "scale") keep(`place ${view}`, isPlain ? null : link);
    if (!isOpening) keep("place", isPlain && view === "hands" ? null : link);
    isOpening = false;
  });
  return isBare && last !== hands ? last : undefined;
}
