import { timestampDate, type Timestamp } from "@bufbuild/protobuf/wkt";

/** To `digits` significant digits, except that whole numbers stay whole. */
export function formatNumber(value: number, digits = 4): string {
  if (Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "-∞";
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(digits)).toExponential();
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(digits)));
}

export const formatCount = (count: number | bigint) => count.toLocaleString("en");

export function formatSeconds(seconds: number): string {
  if (seconds < 1e-3) return `${formatNumber(seconds * 1e6, 3)} µs`;
  if (seconds < 1) return `${formatNumber(seconds * 1e3, 3)} ms`;
  return seconds < 120 ? `${formatNumber(seconds, 3)} s` : `${Math.round(seconds / 60)} min`;
}

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const formatTime = (time?: Timestamp) => (time ? clock.format(timestampDate(time)) : "");

/** A file's own heading may end in its unit already. */
export const withUnit = (name: string, unit: string) => (!unit || /[)\]]$/.test(name) ? name : `${name} (${unit})`);

/** "import_recording" becomes "Import recording". */
export const capitalised = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const formatPercent = (share: number) => `${formatNumber(100 * share, 3)}%`;
