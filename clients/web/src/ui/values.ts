// From a form's text to a request's values.
import { useState } from "preact/hooks";

import { setQuery, useQuery } from "@/shell/router";

export const numberOf = (text: string) => (text.trim() === "" ? undefined : Number(text));

export const listOf = (text: string, separator = ",") =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

/** Such a list with or without `item`. */
export const toggled = (text: string, item: string, on: boolean) =>
  [...listOf(text).filter((other) => other !== item), ...(on ? [item] : [])].join(",");

/** "mass = 2, length = 0.5". Throws, naming the field, at anything else. */
export function numbersByName(text: string, field: string): Record<string, number> {
  const pairs = listOf(text).map((pair): [string, number] => {
    const [, name, value] = /^(.+?)\s*=\s*(.+)$/.exec(pair) ?? [];
    if (!name || !Number.isFinite(Number(value))) throw new Error(`${field}: write NAME=NUMBER, not '${pair}'`);
    return [name, Number(value)];
  });
  return Object.fromEntries(pairs);
}

/** A form's fields. `bind(name)` gives the `value` and `onChange` of one. */
export function useFields<Name extends string>(initial: Record<Name, string>) {
  const [values, setValues] = useState(initial);
  const bind = (name: Name) => ({
    value: values[name],
    onChange: (value: string) => setValues((last) => ({ ...last, [name]: value })),
  });
  return [values, bind] as const;
}

/** The same for a field that is kept in the URL, so that a link can fill it in. */
export function useQueryField(name: string, otherwise = "") {
  return { value: useQuery().get(name) ?? otherwise, onChange: (value: string) => setQuery({ [name]: value }) };
}
