// Text that is being edited stays in this browser, so that leaving a view or reloading loses nothing.
import { useState } from "preact/hooks";

const prefix = "understudy.draft.";

export const readDraft = (key: string) => localStorage.getItem(prefix + key) ?? undefined;

export function writeDraft(key: string, text: string | undefined): void {
  if (text === undefined) localStorage.removeItem(prefix + key);
  else localStorage.setItem(prefix + key, text);
}

/** What follows `start` in each key that begins so. */
export function draftsUnder(start: string): string[] {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix + start));
  return keys.map((key) => key.slice(prefix.length + start.length));
}

export function useDraft(key: string, original: string | undefined) {
  const [, setWritten] = useState<object>();
  const draft = readDraft(key);
  const set = (text: string | undefined) => {
    writeDraft(key, text === original ? undefined : text);
    setWritten({});
  };
  return { text: draft ?? original ?? "", edited: draft !== undefined, set, discard: () => set(undefined) };
}
