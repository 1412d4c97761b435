// Small controls that both pages use.

import type { JSX } from "preact";
import { keep } from "./kept";
import { isDark } from "./theme";

export interface Option {
  value: string;
  text: string;
}

interface MenuProps {
  label: string;
  value: string;
  options: Option[];
  onChange: (value: string) => void;
  hidesLabel?: boolean;
}

export function Menu({ label, value, options, onChange, hidesLabel }: MenuProps): JSX.Element {
  return (
    <label class="menu">
      <span class={hidesLabel ? "unseen" : undefined}>{label}</span>
      <select
        aria-label={label}
        autocomplete="off"
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.text}
          </option>
        ))}
      </select>
    </label>
  );
}

interface ToggleProps {
  isOn: boolean;
  onChange: (isOn: boolean) => void;
  /** It can still be pressed, so that it can say why. */
  isBarred?: boolean;
  title?: string;
  children: JSX.Element | string | (JSX.Element | string)[];
}

export function Toggle({ isOn, onChange, isBarred, title, children }: ToggleProps): JSX.Element {
  return (
    <button
      type="button"
      class={isBarred ? "chip barred" : "chip"}
      aria-pressed={isOn}
      title={title}
      onClick={() => onChange(!isOn)}
    >
      {children}
    </button>
  );
}

const ICONS = {
  start: "M4 3h2v12H4zM15 3v12L7 9z",
  back: "M12.5 3.5 7 9l5.5 5.5-1.4 1.4L4.2 9l6.9-6.9z",
  play: "M5 2.5v13L16 9z",
  pause: "M4 3h3.5v12H4zM10.5 3H14v12h-3.5z",
  forward: "M5.5 3.5 11 9l-5.5 5.5 1.4 1.4L13.8 9 6.9 2.1z",
  end: "M12 3h2v12h-2zM3 3v12l8-6z",
  theme: "M9 1.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15zM9 3v12A6 6 0 0 1 9 3z",
};

interface IconButtonProps {
  icon: keyof typeof ICONS;
  label: string;
  onClick: () => void;
  isMain?: boolean;
  isDisabled?: boolean;
}

export function IconButton({ icon, label, onClick, isMain, isDisabled }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={isMain ? "icon main" : "icon"}
      aria-label={label}
      title={label}
      disabled={isDisabled}
      onClick={onClick}
    >
      <svg viewBox="0 0 18 18" width="18" height="18" aria-hidden="true">
        <path d={ICONS[icon]} fill="currentColor" fill-rule="evenodd" />
      </svg>
    </button>
  );
}

export function ThemeButton(): JSX.Element {
  const toggle = () => keep("theme", isDark.value ? "light" : "dark");
  return <IconButton icon="theme" label={isDark.value ? "Light colours" : "Dark colours"} onClick={toggle} />;
}
