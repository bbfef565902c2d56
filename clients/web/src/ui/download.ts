/** Saves a file. It is never given a type that a browser would show, so nothing in it can run in the console's name. */
export function download(name: string, ...parts: (Uint8Array | string)[]): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts as BlobPart[], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
