// A real server process, with its own data folder and free ports.
import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

/** The repository's root, in which commands run. */
export const root = fileURLToPath(new URL("../../..", import.meta.url));
const bin = join(process.env.UNDERSTUDY_BUILD ?? join(root, "build"), "bin");

export class Server {
  readonly token = "token-of-the-browser-tests";
  /** Also a place for a test's own files. It is erased with the server. */
  readonly home = mkdtempSync(join(tmpdir(), "understudy-"));
  /** Such as "http://127.0.0.1:40123". */
  url = "";
  log = "";
  private address = "";
  private process?: ChildProcess;

  private get env() {
    const { PATH, ASAN_OPTIONS } = process.env;
    return { PATH, ASAN_OPTIONS, HOME: this.home, UNDERSTUDY_TOKEN: this.token, UNDERSTUDY_SERVER: this.address };
  }

  /** After `stop`, starts it again on the same data and HTTP port. */
  async start(...options: string[]): Promise<this> {
    const ports = ["--listen", "127.0.0.1:0", "--http", this.url ? new URL(this.url).host : "127.0.0.1:0"];
    const all = ["--data", join(this.home, "data"), ...ports, ...options];
    const child = (this.process = spawn(join(bin, "understudy-server"), all, { env: this.env }));
    this.log = "";
    await new Promise<void>((resolve, reject) => {
      child.on("error", reject).on("exit", () => reject(new Error(`the server ended: ${this.log}`)));
      child.stderr.on("data", (text: Buffer) => {
        const found = /gRPC on (\S+), HTTP on (\S+)\n/.exec((this.log += text.toString()));
        if (!found) return;
        [this.address, this.url] = [found[1]!, `http://${found[2]}`];
        resolve();
      });
    });
    return this;
  }

  /** Throws unless it ends cleanly. */
  async stop(): Promise<void> {
    const child = this.process!;
    if (child.kill()) await once(child, "exit");
    if (child.exitCode !== 0) throw new Error(`the server did not end cleanly: ${this.log}`);
  }

  async dispose(): Promise<void> {
    await this.stop().finally(() => rmSync(this.home, { recursive: true }));
  }

  /** Runs `understudy ... --json`, and gives what it prints. */
  async cli<Output>(...words: string[]): Promise<Output> {
    const options = { env: this.env, cwd: root, maxBuffer: 1 << 28 };
    const { stdout } = await promisify(execFile)(join(bin, "understudy"), [...words, "--json"], options);
    return JSON.parse(stdout) as Output;
  }

  /** A call in JSON, as in `call("Jobs/GetJob", { id: 1 })`. Replies have the protos' own names, such as `page_size`. */
  async call<Reply>(method: string, request: object = {}): Promise<Reply> {
    const headers = { Authorization: `Bearer ${this.token}` };
    const response = await fetch(`${this.url}/api/${method}`, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
    });
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return (await response.json()) as Reply;
  }

  async signInLink(): Promise<string> {
    return (await this.call<{ url: string }>("Sessions/CreateSignInLink")).url;
  }
}
