import type { Page } from "@playwright/test";

import { expect, signIn, test } from "./fixtures";
import { expectPhase, flyToTheEnd, flyUntil, tickOf } from "./flying";

/** How many of the picture's pixels, to the right of its gauges, have exactly this colour. */
const count = (page: Page, colour: number[]) =>
  page.locator(".stage canvas").evaluate((canvas: HTMLCanvasElement, colour) => {
    const { data } = canvas.getContext("2d")!.getImageData(200, 0, canvas.width - 200, canvas.height);
    let found = 0;
    for (let i = 0; i < data.length; i += 4) found += Number(colour.every((value, j) => data[i + j] === value));
    return found;
  }, colour);

const [goalGreen, backupBlue] = [
  [61, 220, 132],
  [95, 212, 255],
];

test("the filter stops a dive that ends in a crash without it, and the flight replays", async ({ page, server }) => {
  await signIn(page, server, "/fly?scene=lander-open&seed=1&record=1");
  await expectPhase(page, "ready");
  await expect.poll(() => count(page, goalGreen!)).toBeGreaterThan(300);
  await page.keyboard.down("ArrowDown");
  // Free of the filter, it would hit the ground within 70 ticks.
  await flyUntil(page, async () => (await tickOf(page)) > 100);
  await expect.poll(() => count(page, backupBlue!)).toBeGreaterThan(0);
  await page.keyboard.press("1");
  await expect(page.getByRole("button", { name: "No help" })).toHaveAttribute("aria-pressed", "true");
  await flyToTheEnd(page);
  await expect(page.getByRole("heading", { name: "Crashed" })).toBeVisible();
  const ticks = await tickOf(page);

  await page.getByRole("link", { name: "Replay lander-open-flight" }).click();
  await expect(page.getByRole("img", { name: "When it was assisted" }).locator("path")).toHaveAttribute("d", /^M/);
  await page.getByRole("slider", { name: "Time" }).press("End");
  await expect.poll(() => tickOf(page)).toBeGreaterThanOrEqual(ticks);
  await page.getByRole("slider", { name: "Time" }).press("Home");
  await expect.poll(() => tickOf(page)).toBe(0);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download plot" }).click();
  expect((await download).suggestedFilename()).toBe("lander-open-flight-0.svg");
});

test("another scene is drawn from its description, and a missing one is explained", async ({ page, server }) => {
  await signIn(page, server, "/fly?scene=wheelchair-dorway");
  await expect(page.getByText("did you mean 'wheelchair-doorway'")).toBeVisible();
  await page.getByLabel("Scene", { exact: true }).selectOption("wheelchair-doorway");
  await expectPhase(page, "ready");
  await expect.poll(() => count(page, goalGreen!)).toBeGreaterThan(300);
  await page.keyboard.down("ArrowUp");
  await flyUntil(page, async () => (await tickOf(page)) > 10);
});
