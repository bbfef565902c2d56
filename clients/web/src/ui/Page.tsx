// The parts of which views are made.
import type { ComponentChildren } from "preact";

import type { Load } from "./load";

interface Titled {
  title: ComponentChildren;
  /** Buttons and links, beside the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, lead, actions, children }: Titled & { lead?: ComponentChildren }) {
  return (
    <div class="stack">
      <div class="heading">
        <div>
          <h1>{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, actions, children }: Titled) {
  return (
    <section class="card stack">
      <div class="heading">
        <h2>{title}</h2>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Says that there is nothing yet, and its children say what to do about that. */
export function Empty({ title, children }: Titled) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <div class="muted">{children}</div>
    </div>
  );
}

export type Tone = "good" | "bad" | "warning" | "busy" | "plain";

// So that a tone never rests on colour alone.
const signs: Record<Tone, string> = { good: "✓", bad: "✕", warning: "▲", busy: "●", plain: "○" };

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden>{signs[tone]}</span> {children}
    </span>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <span aria-hidden>{signs[tone]}</span>
      <div>{children}</div>
    </div>
  );
}

/** Nothing without an error. */
export function Problem({ error }: { error?: Error }) {
  return error ? <Notice tone="bad">{error.message}</Notice> : null;
}

export function Loaded<T>({ load, children }: { load: Load<T>; children: (value: T) => ComponentChildren }) {
  if (load.error) {
    return (
      <Notice tone="bad">
        {load.error.message} <button onClick={load.reload}>Try again</button>
      </Notice>
    );
  }
  if (!load.loading) return <>{children(load.value as T)}</>;
  return (
    <p class="loading muted" role="status">
      Loading…
    </p>
  );
}

/** Names and values. Those with no value are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          (value || value === 0) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
