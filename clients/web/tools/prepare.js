// Installs the packages and generates gen/ from the protos, each only if it is out of date.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";

function unlessMadeFrom(inputs, stamp, make) {
  const hash = inputs.reduce((sum, file) => sum.update(readFileSync(file)), createHash("sha256")).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  make();
  writeFileSync(stamp, hash);
}

const run = (program, ...options) => execFileSync(program, options, { stdio: "inherit" });

unlessMadeFrom(["package-lock.json"], "node_modules/.made-from", () => run("npm", "ci", "--loglevel=error"));

const protos = readdirSync("../../proto/understudy/v1").map((name) => `../../proto/understudy/v1/${name}`);
unlessMadeFrom(["package-lock.json", ...protos], "gen/.made-from", () => {
  rmSync("gen", { recursive: true, force: true });
  mkdirSync("gen");
  const plugin = "--plugin=node_modules/.bin/protoc-gen-es";
  run("protoc", "-I../../proto", plugin, "--es_out=gen", "--es_opt=target=ts", ...protos);
});
