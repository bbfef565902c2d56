// Every view has a URL. Plain links to this server change the view without loading the page again.
import type { ComponentType } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface ViewProps {
  /** The values of the path's `:names`. */
  params: Record<string, string>;
}

/** Each folder of views/ exports its `routes` from routes.tsx. */
export interface Route {
  /** Such as "/jobs/:id". */
  path: string;
  title: string;
  view: ComponentType<ViewProps>;
  /** Its link in the side bar, where each twenty of `order` are a group. */
  nav?: { label: string; order: number };
  /** Shown alone, with no side bar and no signing in. */
  bare?: boolean;
}

export function navigate(url: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** As in path`/plants/${name}`, which encodes each value. */
export function path(parts: TemplateStringsArray, ...values: (string | number | bigint)[]): string {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(String(value))));
}

export function followLinks(): void {
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    const plain = event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!link || !plain || event.defaultPrevented || link.target || link.hasAttribute("download")) return;
    if (link.origin !== location.origin || link.hash) return;
    event.preventDefault();
    navigate(link.href);
  });
}

export function useUrl(): URL {
  const [, setHref] = useState(location.href);
  useLayoutEffect(() => {
    const update = () => setHref(location.href);
    addEventListener("popstate", update);
    update();
    return () => removeEventListener("popstate", update);
  }, []);
  return new URL(location.href);
}

export const useQuery = (): URLSearchParams => useUrl().searchParams;

/** Changes some of the URL's query, in place. An empty value removes its name. */
export function setQuery(values: Record<string, string>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  navigate(url.href, { replace: true });
}

function paramsOf(pattern: string, parts: string[]): Record<string, string> | undefined {
  const wanted = pattern.split("/");
  if (wanted.length !== parts.length) return undefined;
  const params: Record<string, string> = {};
  for (const [index, word] of wanted.entries()) {
    const part = parts[index]!;
    if (word.startsWith(":") && part) params[word.slice(1)] = part;
    else if (word !== part) return undefined;
  }
  return params;
}

/** The first route that fits. */
export function match(routes: Route[], pathname: string): ({ route: Route } & ViewProps) | undefined {
  let parts: string[];
  try {
    parts = pathname
      .replace(/(.)\/$/, "$1")
      .split("/")
      .map(decodeURIComponent);
  } catch {
    return undefined; // A stray "%".
  }
  for (const route of routes) {
    const params = paramsOf(route.path, parts);
    if (params) return { route, params };
  }
  return undefined;
}
