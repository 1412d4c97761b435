// Light and dark. Figures name their colours outright, and not through CSS, so that a saved one looks the same.

import { computed, effect, signal } from "@preact/signals";
import { hcl, rgb } from "d3-color";
import type { Colour } from "./data";
import { kept } from "./kept";

const LIGHT = {
  page: "#f5f4f0",
  card: "#ffffff",
  ink: "#1c2330",
  quiet: "#59616f",
  faint: "#a9aeb7",
  line: "#e0dfd9",
  band: "#f4f4f1",
  right: "#116633",
  rightFill: "#e3f3e8",
  wrong: "#b2182b",
  wrongFill: "#fce9ea",
  accent: "#4438b8",
};

const DARK: typeof LIGHT = {
  page: "#11141a",
  card: "#1a1f28",
  ink: "#e9ebef",
  quiet: "#a4acba",
  faint: "#5c6575",
  line: "#303744",
  band: "#212733",
  right: "#7ddb9c",
  rightFill: "#17352a",
  wrong: "#ff9a9f",
  wrongFill: "#452227",
  accent: "#aaa3ff",
};

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDarkUsual = signal(prefersDark.matches);
prefersDark.addEventListener("change", () => {
  isDarkUsual.value = prefersDark.matches;
});

export const isDark = computed(() => (kept.value.theme ? kept.value.theme === "dark" : isDarkUsual.value));

export const palette = computed(() => (isDark.value ? DARK : LIGHT));

effect(() => {
  const { style } = document.documentElement;
  style.colorScheme = isDark.value ? "dark" : "light";
  for (const [name, colour] of Object.entries(palette.value)) style.setProperty(`--${name}`, colour);
});

/** A family's colour, for marks. */
export function markColour(colour: Colour): string {
  const { h, c, l } = hcl(rgb(...colour));
  return hcl(h, c, isDark.value ? 38 + 0.55 * l : l).formatHex();
}

/** The same hue, with enough contrast to be read. */
export function textColour(colour: Colour): string {
  const { h, c, l } = hcl(rgb(...colour));
  return hcl(h, c, isDark.value ? Math.max(l, 72) : Math.min(l, 46)).formatHex();
}

const SOURCES: Colour[] = [
  [0, 130, 150],
  [150, 110, 40],
  [140, 70, 160],
];

/** The first source has the colour of text. */
export function sourceColour(source: number | undefined): string {
  const colour = SOURCES[(source ?? 0) - 1];
  return colour ? markColour(colour) : palette.value.ink;
}
