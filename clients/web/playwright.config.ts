import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

const chromium = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();

export default defineConfig({
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "benchmarks", testDir: "benchmarks" },
  ],
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // These only end a test that hangs.
  timeout: 600_000,
  expect: { timeout: 120_000 },
  use: {
    viewport: { width: 1360, height: 860 },
    actionTimeout: 120_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium, args: ["--disable-gpu", "--disable-quic", "--no-proxy-server"] },
  },
});
