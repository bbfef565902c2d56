import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";

import type { Token } from "@/gen/understudy/v1/access_pb";
import { useLoad } from "@/ui/load";
import { Problem } from "@/ui/Page";

import icon from "./icon.svg";
import { redeem, resume, takeCode, watchSession } from "./session";

/** Shows its children to someone who is signed in, and tells anyone else how to do so. */
export function SignedIn({ children }: { children: (caller: Token) => ComponentChildren }) {
  const { value, error, loading, reload } = useLoad<{ caller?: Token; refusal?: Error }>(async () => {
    const code = takeCode();
    const refusal = code ? await redeem(code).catch((error: Error) => error) : undefined;
    return { caller: await resume(), refusal: refusal ?? undefined };
  }, []);
  useLayoutEffect(() => watchSession(reload), [reload]);

  if (value?.caller) return <>{children(value.caller)}</>;
  if (loading) return null;
  return (
    <main class="sign-in">
      <img src={icon} alt="" width={48} height={48} />
      <h1>Sign in to Understudy</h1>
      <Problem error={value?.refusal ?? error} />
      <p>Run this in a terminal. It opens a link that signs you in.</p>
      <pre>understudy console</pre>
      <p class="muted">With Docker Compose:</p>
      <pre>docker compose exec server understudy console</pre>
      <p class="muted">Taking part in a study? Open the link that you were given.</p>
    </main>
  );
}
