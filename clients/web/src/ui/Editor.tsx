import "./editor.css";

import { useId, useLayoutEffect, useRef } from "preact/hooks";

import { ApiError } from "@/api/client";

import { Problem } from "./Page";

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
  /** Shown below, and also at its line if it has one. */
  error?: Error;
  /** The name under which the text was sent, if an error may lie in another file. */
  file?: string;
}

function lineOf({ error, file }: Props): number {
  if (!(error instanceof ApiError) || (file !== undefined && error.metadata.file !== file)) return 0;
  return Number(error.metadata.line ?? 0);
}

/** A plain text area with line numbers, so it works as every other does; Tab leaves it. Ctrl+Enter submits its form. */
export function Editor(props: Props) {
  const { label, value, onChange, error } = props;
  const area = useRef<HTMLTextAreaElement>(null);
  const id = useId();
  const lines = value.split("\n");
  const line = Math.min(lineOf(props), lines.length);

  useLayoutEffect(() => {
    const text = area.current;
    if (!text || line === 0) return;
    const end = text.value.split("\n", line).join("\n").length;
    text.focus({ preventScroll: true });
    text.setSelectionRange(end, end);
    text.parentElement?.querySelector(".faulty")?.scrollIntoView({ block: "nearest" });
    // eslint-disable-next-line react-hooks/exhaustive-deps -- Only a new error moves the cursor.
  }, [error]);

  return (
    <div class="stack">
      <div class="editor">
        <div class="editor-sheet">
          {/* The same text, unseen, so that each number and mark stands where its line has wrapped to. */}
          <div aria-hidden>
            {lines.map((text, index) => (
              <div key={index} class={index + 1 === line ? "editor-line faulty" : "editor-line"} data-text={text} />
            ))}
          </div>
          <textarea
            ref={area}
            aria-label={label}
            aria-invalid={line > 0}
            aria-describedby={id}
            spellcheck={false}
            autocapitalize="off"
            value={value}
            onKeyDown={(event) => {
              if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
            }}
            onInput={(event) => onChange(event.currentTarget.value)}
          />
        </div>
      </div>
      <div id={id} hidden={!error}>
        <Problem error={error} />
      </div>
    </div>
  );
}
