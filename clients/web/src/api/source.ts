import type { Source } from "@/gen/understudy/v1/common_pb";

export const sourceOf = (name: string, text: string) => ({ name, content: new TextEncoder().encode(text) });

/** With the line ends that a text area gives back. */
export const textOf = (file?: Pick<Source, "content">) =>
  new TextDecoder().decode(file?.content).replace(/\r\n?/g, "\n");

/** A plant, task, scene or protocol file that someone chose. */
export async function readYaml(file: File): Promise<string> {
  if (file.size > 1 << 20) throw new Error(`${file.name} is larger than 1 MiB, the limit for such a file`);
  return textOf({ content: new Uint8Array(await file.arrayBuffer()) });
}
