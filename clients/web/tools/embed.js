// Builds the console, and writes its files as the C++ source that the first argument names.
import { writeFileSync } from "node:fs";
import { extname } from "node:path";
import { build } from "vite";

const types = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};

function entry(file) {
  const type = types[extname(file.fileName)];
  if (!type) throw new Error(`tools/embed.js knows no content type for ${file.fileName}`);
  const bytes = Buffer.from(file.code ?? file.source);
  const octal = (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const literal = bytes.toString("latin1").replace(/[^ -~]|["\\?]/g, octal);
  return `    {"/${file.fileName}", "${type}", {"${literal}", ${bytes.length}}},\n`;
}

const { output } = await build({ logLevel: "warn", build: { write: false } });
writeFileSync(
  process.argv[2],
  `#include "api/console_files.h"

std::span<const understudy::api::ConsoleFile> understudy::api::ConsoleFiles() {
  static constexpr ConsoleFile kFiles[] = {
${output.map(entry).join("")}  };
  return kFiles;
}
`,
);
