// `server` is shared by the tests that run in a row, so give things names of their own; `ownServer` is one test's alone.
// `page` is not signed in until `signIn`. A test fails if any page throws or breaks the content security policy.
import { readFileSync } from "node:fs";

import { test as base, expect, type Page } from "@playwright/test";

import { Server } from "./server";

export { expect };

export const test = base.extend<{ ownServer: Server }, { server: Server }>({
  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await new Server().start();
      await use(server);
      await server.dispose();
    },
    { scope: "worker" },
  ],
  // eslint-disable-next-line no-empty-pattern -- Likewise.
  ownServer: async ({}, use) => {
    const server = await new Server().start();
    await use(server);
    await server.dispose();
  },
  context: async ({ context }, use) => {
    const faults: string[] = [];
    context.on("weberror", (fault) => faults.push(String(fault.error().stack)));
    context.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    await use(context);
    expect(faults).toEqual([]);
  },
});

/** Signs in as the administrator, and opens a view. */
export async function signIn(page: Page, server: Server, path = "/"): Promise<void> {
  await page.goto(server.url + path + new URL(await server.signInLink()).hash);
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}

/** The text that the button "Download LABEL" saves. */
export async function downloaded(page: Page, label: string): Promise<string> {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: `Download ${label}` }).click();
  return readFileSync(await (await download).path(), "utf8");
}
