// A small study, and ways to fly that a busy machine cannot upset.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { expect } from "./fixtures";
import type { Server } from "./server";

// Holding right reaches the goal in a second. Nothing can crash, and without that key nothing ends for ten minutes.
const files = {
  plants: `{name: puck, states: [{name: x}, {name: y}], dynamics: {x: u, y: v},
            controls: [{name: u, min: -1, max: 1}, {name: v, min: -1, max: 1}]}`,
  scenes: `{name: rink, plant: puck, rate: 50, body: [{at: [x, y], radius: 0.1}], margin: 0.1, goal: x - 1,
            limits: {far: 1000 - abs(x), wide: 1000 - abs(y)}, time_limit: 600, inputs: {controls: {u: left_x, v: left_y}}}`,
};

/** Creates a study of the scene "rink" from the rest of its protocol, and enrols one participant. */
export async function enrol(server: Server, name: string, protocol: string) {
  for (const [kind, text] of Object.entries(files)) {
    writeFileSync(join(server.home, "file.yaml"), text);
    await server.cli(kind, "add", join(server.home, "file.yaml"));
  }
  const content = Buffer.from(`name: ${name}\nscenes: [rink]\n${protocol}`).toString("base64");
  await server.call("Studies/CreateStudy", { protocol: { file: { name: "protocol.yaml", content } } });
  return server.call<{ link: string; participant: { code: string } }>("Studies/Enrol", { study: name });
}

export const phaseOf = (page: Page) => page.locator(".stage").getAttribute("data-phase");

export const expectPhase = (page: Page, phase: string) =>
  expect(page.locator(".stage")).toHaveAttribute("data-phase", phase);

export const tickOf = async (page: Page) => Number(await page.locator(".stage canvas").getAttribute("data-tick"));

/** Goes on after any pause, such as a busy machine causes, until the condition holds. */
export async function flyUntil(page: Page, done: () => Promise<boolean>): Promise<void> {
  const check = async () => {
    if (await done()) return true;
    await page.evaluate(() => document.querySelector<HTMLElement>("[data-phase=paused] button")?.click());
    return false;
  };
  await expect.poll(check, { intervals: [50] }).toBe(true);
}

export const flyToTheEnd = (page: Page) => flyUntil(page, async () => (await phaseOf(page)) === "ended");

/** Does something in flight that should pause it, until that, and not a busy machine, is what has. */
export async function expectPause(page: Page, cause: RegExp, act: () => Promise<unknown>): Promise<void> {
  await expect(async () => {
    await flyUntil(page, async () => (await phaseOf(page)) === "flying");
    await act();
    await expectPhase(page, "paused");
    expect(await page.locator(".message").textContent()).toMatch(cause);
  }).toPass();
}
