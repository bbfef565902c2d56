import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

import { useAction } from "./load";
import { Problem } from "./Page";

interface Labelled {
  label: string;
  hint?: ComponentChildren;
}

/** Labels the one control that it holds. */
export function Field({ label, hint, children }: Labelled & { children: ComponentChildren }) {
  const field = useRef<HTMLDivElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const control = field.current?.querySelector("input, select, textarea");
    control?.setAttribute("id", id);
    control?.setAttribute("aria-describedby", `${id}-hint`);
  });
  return (
    <div class="field" ref={field}>
      <label for={id}>{label}</label>
      {children}
      <small class="muted" id={`${id}-hint`}>
        {hint}
      </small>
    </div>
  );
}

interface Valued extends Labelled {
  value: string;
  onChange(value: string): void;
}

type InputOptions = Pick<
  InputHTMLAttributes<HTMLInputElement>,
  "placeholder" | "required" | "min" | "max" | "step" | "list"
>;

export function TextField({ label, hint, value, onChange, ...options }: Valued & InputOptions) {
  return (
    <Field label={label} hint={hint}>
      <input type="text" value={value} onInput={(event) => onChange(event.currentTarget.value)} {...options} />
    </Field>
  );
}

/** Its value is empty or a number. In a form, the browser refuses anything else. */
export function NumberField({ label, hint, value, onChange, ...options }: Valued & InputOptions) {
  return (
    <Field label={label} hint={hint}>
      <input
        type="number"
        step="any"
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        {...options}
      />
    </Field>
  );
}

/** A value, or a value and its label. */
export type Option = string | [string, string];

export function Options({ of }: { of: Option[] }) {
  return (
    <>
      {of.map((option) => {
        const [value, text] = typeof option === "string" ? [option, option] : option;
        return (
          <option key={value} value={value}>
            {text}
          </option>
        );
      })}
    </>
  );
}

export function SelectField(props: Valued & { options: Option[]; required?: boolean }) {
  const { label, hint, value, onChange, options, required } = props;
  return (
    <Field label={label} hint={hint}>
      <select value={value} required={required} onChange={(event) => onChange(event.currentTarget.value)}>
        <Options of={options} />
      </select>
    </Field>
  );
}

export function Check(props: { label: ComponentChildren; checked: boolean; onChange(checked: boolean): void }) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

/** Enter in any of its fields submits it. */
export function Form({ onSubmit, children }: { onSubmit(): void; children: ComponentChildren }) {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

/** For what cannot be undone. It asks first, and shows a failure of `onConfirm` in its dialog. */
export function ConfirmButton(props: { label: string; question: ComponentChildren; onConfirm(): unknown }) {
  const [asking, setAsking] = useState(false);
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const confirm = useAction(async () => {
    await props.onConfirm();
    dialog.current?.close();
  });
  useLayoutEffect(() => dialog.current?.showModal(), [asking]);
  return (
    <>
      <button type="button" class="danger" onClick={() => setAsking(true)}>
        {props.label}
      </button>
      {asking && (
        <dialog ref={dialog} aria-labelledby={id} onClose={() => setAsking(false)}>
          <div class="stack">
            <p id={id}>{props.question}</p>
            <Problem error={confirm.error} />
            <div class="row">
              <button type="button" onClick={() => dialog.current?.close()}>
                Go back
              </button>
              <button type="button" class="danger" aria-busy={confirm.busy} onClick={confirm.run}>
                {props.label}
              </button>
            </div>
          </div>
        </dialog>
      )}
    </>
  );
}
