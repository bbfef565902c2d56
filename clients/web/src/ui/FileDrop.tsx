import "./file-drop.css";

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  label: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
  children?: ComponentChildren;
}

/** Takes files that are dropped on it, or chosen with a click or the keyboard. */
export function FileDrop({ label, multiple, onFiles, children }: Props) {
  const [over, setOver] = useState(false);
  const take = (files?: FileList | null) => files?.length && onFiles([...files]);
  return (
    <label
      class={over ? "file-drop over" : "file-drop"}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        take(event.dataTransfer?.files);
      }}
    >
      <input
        type="file"
        multiple={multiple}
        onChange={({ currentTarget: input }) => {
          take(input.files);
          input.value = ""; // So that the same file can be chosen again.
        }}
      />
      <span>
        <strong>{label}</strong>, or <u>choose {multiple ? "them" : "one"}</u>
      </span>
      {children && <span class="muted">{children}</span>}
    </label>
  );
}
