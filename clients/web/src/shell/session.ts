// The browser's session. It is kept by origin rather than in a cookie, which every other port of the host would get too.
import { ApiError, call, setToken } from "@/api/client";
import { Access, type Token } from "@/gen/understudy/v1/access_pb";
import { Sessions } from "@/gen/understudy/v1/sessions_pb";

const key = "understudy.session";

/** The code of a sign-in link, which is then gone from the address and the history. */
export function takeCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code !== null) history.replaceState(null, "", location.pathname + location.search);
  return code;
}

export async function redeem(code: string): Promise<void> {
  const headers = { Authorization: `Bearer ${encodeURIComponent(code)}` };
  const response = await fetch("/sign-in", { method: "POST", headers });
  if (!response.ok) throw await ApiError.fromResponse(response);
  localStorage.setItem(key, await response.text());
}

/** Who is signed in, if anyone. A session that the server refuses, now or later, is forgotten. */
export async function resume(): Promise<Token | undefined> {
  const secret = localStorage.getItem(key);
  if (!secret) return undefined;
  setToken(secret, () => {
    if (localStorage.getItem(key) === secret) localStorage.removeItem(key);
    dispatchEvent(new StorageEvent("storage", { key })); // The browser tells only the other tabs.
  });
  return call(Access.method.getCaller, {});
}

export async function signOut(): Promise<void> {
  try {
    await call(Sessions.method.signOut, {});
  } finally {
    localStorage.removeItem(key);
    location.assign("/");
  }
}

/** Calls back when this tab is given a link, or any signs in or out. Returns how to stop. */
export function watchSession(changed: () => void): () => void {
  const stop = new AbortController();
  addEventListener("hashchange", () => location.hash.includes("code=") && changed(), stop);
  addEventListener("storage", (event) => (event.key ?? key) === key && changed(), stop);
  return () => stop.abort();
}
