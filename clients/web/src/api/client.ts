// Calls through the server's gateway, in Protobuf: single ones by fetch, and streams by WebSocket.
import {
  create,
  fromBinary,
  toBinary,
  type DescMessage,
  type DescMethod,
  type DescMethodServerStreaming,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";

import { Access } from "@/gen/understudy/v1/access_pb";

import { ApiError, Code } from "./error";

export { ApiError, Code };

let token = "";
let onRefused = () => {};

/** Sets the token of this tab's calls, and what to do if the server ever refuses it. */
export function setToken(secret: string, refused = () => {}): void {
  token = secret;
  onRefused = refused;
}

function noted(error: ApiError): ApiError {
  if (error.code === Code.unauthenticated) onRefused();
  return error;
}

const pathOf = (method: DescMethod) => `/api/${method.parent.name}/${method.name}`;

function encode<I extends DescMessage>(type: I, message: MessageInitShape<I>) {
  return toBinary(type, create(type, message)) as Uint8Array<ArrayBuffer>;
}

/** Throws an ApiError unless the call succeeds. */
export async function call<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
  signal?: AbortSignal,
): Promise<MessageShape<O>> {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/protobuf" };
  const body = encode(method.input, request);
  const response = await fetch(pathOf(method), { method: "POST", headers, body, signal }).catch(() => {
    signal?.throwIfAborted();
    throw ApiError.connectionLost();
  });
  if (!response.ok) throw noted(await ApiError.fromResponse(response));
  return fromBinary(method.output, new Uint8Array(await response.arrayBuffer()));
}

export interface Duplex<I extends DescMessage> {
  /** May be called at once, before the socket has opened. */
  send(message: MessageInitShape<I>): void;
  /** Tells the server that no more will be sent. */
  finish(): void;
  /** Ends the call. No handler is called afterwards. */
  cancel(): void;
  /** Bytes that have not left the browser yet. */
  unsent(): number;
}

/** A call of any kind. `onEnd` is called once, with no error if it succeeded. */
export function duplex<I extends DescMessage, O extends DescMessage>(
  method: DescMethod & { input: I; output: O },
  handlers: { onMessage(message: MessageShape<O>): void; onEnd(error?: ApiError): void },
): Duplex<I> {
  const bearer = `bearer.${base64Encode(new TextEncoder().encode(token), "url")}`;
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + pathOf(method), [
    "understudy.protobuf",
    bearer,
  ]);
  socket.binaryType = "arraybuffer";
  let early: (Uint8Array | string)[] | undefined = [];
  let failure: ApiError | undefined;
  let cancelled = false;

  const end = (error?: ApiError) => {
    if (!cancelled) handlers.onEnd(error);
  };
  const send = (data: Uint8Array | string) => {
    if (early) early.push(data);
    else if (socket.readyState === WebSocket.OPEN) socket.send(data);
  };
  socket.onopen = () => {
    for (const data of early ?? []) socket.send(data);
    early = undefined;
  };
  socket.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
    if (typeof data === "string") failure = noted(ApiError.fromJson(data));
    else if (!cancelled) handlers.onMessage(fromBinary<O>(method.output, new Uint8Array(data)));
  };
  socket.onclose = ({ code }) => {
    if (cancelled || failure || code === 1000) return end(failure);
    if (!early) return end(ApiError.connectionLost());
    // A browser does not tell why a handshake failed, but a plain call does.
    call(Access.method.getCaller, {}).then(() => end(ApiError.connectionLost()), end);
  };
  return {
    send: (message) => send(encode<I>(method.input, message)),
    finish: () => send(""),
    cancel() {
      cancelled = true;
      socket.close();
    },
    unsent: () => socket.bufferedAmount + (early?.reduce((sum, data) => sum + data.length, 0) ?? 0),
  };
}

/** The replies to one request. Leaving the loop, or aborting the signal, ends the call. */
export async function* stream<I extends DescMessage, O extends DescMessage>(
  method: DescMethodServerStreaming<I, O>,
  request: MessageInitShape<I>,
  signal?: AbortSignal,
): AsyncGenerator<MessageShape<O>> {
  const replies: MessageShape<O>[] = [];
  let ending: { error?: ApiError } | undefined;
  let wake = () => {};
  const open = duplex<I, O>(method, {
    onMessage(reply) {
      replies.push(reply);
      wake();
    },
    onEnd(error) {
      ending = { error };
      wake();
    },
  });
  const abort = () => wake();
  signal?.addEventListener("abort", abort);
  try {
    open.send(request);
    for (;;) {
      signal?.throwIfAborted();
      const reply = replies.shift();
      if (reply) yield reply;
      else if (ending?.error) throw ending.error;
      else if (ending) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    signal?.removeEventListener("abort", abort);
    open.cancel();
  }
}

/** Every item of a list, as in `listAll(Plants.method.listPlants, {}, (page) => page.plants)`. */
export async function listAll<I extends DescMessage, O extends DescMessage, Item>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
  items: (page: MessageShape<O>) => Item[],
  signal?: AbortSignal,
): Promise<Item[]> {
  const all: Item[] = [];
  let pageToken = "";
  do {
    const page = await call(method, { ...request, pageSize: 1000, pageToken }, signal);
    all.push(...items(page));
    pageToken = (page as unknown as { nextPageToken: string }).nextPageToken;
  } while (pageToken);
  return all;
}
