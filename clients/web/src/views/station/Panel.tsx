import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props {
  title: string;
  action?: string;
  onGo?(): void;
  children: ComponentChildren;
}

/** A page of the study. Its title takes the focus, so that no key still held from the last page presses its button. */
export function Panel({ title, action, onGo, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    heading.current?.focus();
    scrollTo(0, 0);
  }, []);
  return (
    <section class="card stack panel">
      <h1 ref={heading} tabIndex={-1}>
        {title}
      </h1>
      {children}
      {action && (
        <button class="primary" onClick={() => onGo?.()}>
          {action}
        </button>
      )}
    </section>
  );
}

export function Paragraphs({ text }: { text: string }) {
  return <>{text.split(/\n\s*\n/).map((paragraph, index) => paragraph.trim() && <p key={index}>{paragraph}</p>)}</>;
}
