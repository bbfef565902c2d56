import type { ComponentChildren } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";

import { Empty, Page, Problem } from "@/ui/Page";

import icon from "./icon.svg";
import { match, useUrl, type Route } from "./router";
import { signOut } from "./session";
import { SignedIn } from "./SignedIn";

const routes = Object.values(
  import.meta.glob<Route[]>("../views/*/routes.tsx", { eager: true, import: "routes" }),
).flat();
const links = routes
  .flatMap(({ path, nav }) => (nav ? [{ path, ...nav }] : []))
  .sort((first, second) => first.order - second.order);
const groupOf = (index: number) => Math.floor((links[index]?.order ?? NaN) / 20);

function SideBar({ pathname, caller }: { pathname: string; caller: string }) {
  return (
    <header class="side-bar">
      <a class="brand" href="/">
        <img src={icon} alt="" width={26} height={26} /> Understudy
      </a>
      <nav aria-label="Views">
        {links.map(({ path, label }, index) => (
          <a
            key={path}
            class={groupOf(index) > groupOf(index - 1) ? "apart" : undefined}
            href={path}
            aria-current={`${pathname}/`.startsWith(`${path}/`) ? "page" : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      <div class="caller">
        <span title="The name of your token">{caller}</span>
        <button onClick={signOut}>Sign out</button>
      </div>
    </header>
  );
}

/** Takes the focus when it appears, as a new page would, and keeps a fault in a view from blanking the console. */
function Main({ children }: { children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  const [fault] = useErrorBoundary((error) => reportError(error)) as [Error | undefined, unknown];
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, []);
  return (
    <main class="view" id="view" ref={main} tabIndex={-1}>
      {fault ? <Problem error={fault} /> : children}
    </main>
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="The console has no such page">
        <a href="/">Go to the overview</a>
      </Empty>
    </Page>
  );
}

export function App() {
  const { pathname } = useUrl();
  const found = match(routes, pathname);
  const title = [...Object.values(found?.params ?? {}), found?.route.title ?? "Not found", "Understudy"].join(" · ");
  useLayoutEffect(() => {
    document.title = title;
  }, [title]);

  const view = found ? <found.route.view key={pathname} params={found.params} /> : <NotFound />;
  if (found?.route.bare) return view;
  return (
    <SignedIn>
      {(caller) => (
        <div class="console">
          <a class="skip" href="#view">
            Skip to the view
          </a>
          <SideBar pathname={pathname} caller={caller.name} />
          <Main key={pathname}>{view}</Main>
        </div>
      )}
    </SignedIn>
  );
}
