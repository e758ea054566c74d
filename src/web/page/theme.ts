import { attempt } from "../../system/attempt.ts";

const { style } = document.documentElement;

export function restoreTheme(): void {
  style.colorScheme = attempt(() => localStorage.getItem("theme")) ?? "";
}

export function switchTheme(): void {
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  attempt(() => localStorage.setItem("theme", style.colorScheme));
}
