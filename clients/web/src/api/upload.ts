import { Recordings } from "@/gen/understudy/v1/recordings_pb";

import { duplex } from "./client";

const pieceBytes = 1 << 20;
const mostUnsent = 8 * pieceBytes;

/** Gives the upload's id. It reads no faster than it can send, so a file need not fit in memory. */
export function upload(file: Blob, onSent: (bytes: number) => void): Promise<string> {
  return new Promise((resolve, reject) => {
    let id = "";
    let ended = false;
    const open = duplex(Recordings.method.uploadFile, {
      onMessage: (reply) => (id = reply.id),
      onEnd(error) {
        ended = true;
        if (error) reject(error);
        else resolve(id);
      },
    });
    async function send() {
      for (let offset = 0; offset < file.size && !ended; offset += pieceBytes) {
        open.send({ content: new Uint8Array(await file.slice(offset, offset + pieceBytes).arrayBuffer()) });
        while (open.unsent() > mostUnsent && !ended) await new Promise((wake) => setTimeout(wake, 5));
        onSent(offset);
      }
      open.finish();
    }
    send().catch(() => {
      open.cancel();
      reject(new Error("the file cannot be read; if it has changed or moved, choose it again"));
    });
  });
}
