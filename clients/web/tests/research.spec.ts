import { readFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { downloaded, expect, signIn, test } from "./fixtures";
import type { Server } from "./server";

/** Synthetic demonstrations, planned with the weights 0.25, 0.15 and 0.6, as a lab's own program might save them. */
async function labFile(server: Server): Promise<string> {
  const clean = join(server.home, "hits.csv");
  await server.cli("plan", "examples/tasks/hit-sea.yaml", "--out", clean);
  const [names = [], ...rows] = readFileSync(clean, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const lines = rows
    .map((row) => ["trial", "t", "q", "alpha", "beta"].map((name) => row[names.indexOf(name)]))
    .filter(([trial]) => Number(trial) < 5)
    .map(([trial, t, q, alpha, beta]) => [trial, t, (Number(q) * 180) / Math.PI, alpha, beta].join(";"));
  return ["Trial;Time (s);Joint (deg);Left servo;Right servo", ...lines].join("\r\n");
}

async function drop(page: Page, name: string, text: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.text], file.name));
      return transfer;
    },
    { name, text },
  );
  await page.getByText("files here").dispatchEvent("drop", { dataTransfer });
}

const cells = (page: Page, row: string) =>
  page
    .getByRole("row")
    .filter({ has: page.getByRole("cell", { name: row, exact: true }) })
    .first()
    .getByRole("cell");

test("a researcher goes from a dropped file to a transferred plan", async ({ page, server }) => {
  await signIn(page, server, "/recordings");
  await drop(page, "monday hits.csv", await labFile(server));
  await expect(page.getByRole("img", { name: /Joint/ })).toBeVisible();

  await page.getByLabel("Plant", { exact: true }).selectOption("edinburgh-sea");
  await page.getByLabel("Column for q", { exact: true }).selectOption({ label: "Joint (deg)" });
  await page.getByLabel("Column for alpha").selectOption("Left servo");
  await page.getByLabel("Column for beta").selectOption("Right servo");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByRole("cell", { name: "deg to rad" })).toBeVisible();
  await expect(page.getByRole("img", { name: /^qd/ })).toBeVisible();

  await page.getByRole("main").getByRole("link", { name: "Transfer" }).click();
  await page.getByLabel("Task").selectOption("hit-sea");
  await page.getByLabel("Learner", { exact: true }).selectOption("stiffness-joint");
  await page.getByRole("button", { name: "Learn and transfer" }).click();
  await expect(page.getByText("Finished")).toBeVisible();
  await page.reload(); // The URL holds the form and its job.
  await expect(page.getByLabel("Learner", { exact: true })).toHaveValue("stiffness-joint");
  for (const [term, weight] of Object.entries({ accuracy: 0.25, speed: 0.15, effort: 0.6 })) {
    expect(Number(await cells(page, term).nth(1).innerText())).toBeCloseTo(weight, 1);
  }
  await expect(page.getByRole("alert")).toHaveCount(0);

  const [heading, ...rows] = (await downloaded(page, "Plans as CSV")).trim().split("\n");
  expect(heading).toMatch(/^trial,t,q,qd,q0,k\b/);
  expect(new Set(rows.map((row) => row.split(",")[0])).size).toBe(5);
  expect(await downloaded(page, "Figure as SVG")).toMatch(/^<svg[^]*transferred[^]*<\/svg>\n$/);

  await page.goto(`${server.url}/evaluate?task=hit-sea&recordings=monday-hits`);
  await page.getByRole("button", { name: "Evaluate" }).click();
  await expect(page.getByRole("heading", { name: "Execution" })).toBeVisible();
});

test("a file with no clock is read once its rate is given, and gives a plant's parameter and equation", async ({
  page,
  server,
}) => {
  // x' = 2 u, with u held over each step.
  const plant =
    "{name: cart, parameters: {gain: 1}, states: [{name: x}], controls: [{name: u}], dynamics: {x: gain*u}}";
  await server.call("Plants/AddPlant", { file: { content: btoa(plant) } });
  let text = "x,u,<img src=x onerror=alert(1)>\n";
  for (let step = 0, x = 0; step < 200; x += 0.02 * Math.sin(step++ / 9)) text += `${x},${Math.sin(step / 9)},1\n`;

  await signIn(page, server, "/recordings");
  await page.getByLabel("files here").setInputFiles({ name: "cart.csv", mimeType: "", buffer: Buffer.from(text) });
  await expect(page.getByRole("alert")).toContainText("--rate");
  await page.getByLabel("Rate (Hz)").fill("100");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("cell", { name: "<img src=x onerror=alert" }).first()).toBeVisible();

  await page.getByRole("main").getByRole("link", { name: "Identify" }).click();
  await page.getByLabel("Plant", { exact: true }).selectOption("cart");
  await page.getByLabel("gain").check();
  await page.getByLabel("Save the result").check();
  await page.getByRole("button", { name: "Identify" }).click();
  await page.getByRole("status").getByRole("link", { name: "cart" }).click();
  await expect(page.getByText(/^gain\s=\s2$/)).toBeVisible();

  await page.goto(`${server.url}/koopman?recordings=cart`);
  await page.getByLabel("Name of the new plant").fill("learnt-cart");
  await page.getByLabel("States").fill("x");
  await page.getByLabel("Controls").fill("u");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "learnt-cart" }).click();
  await expect(page.getByRole("textbox", { name: "Plant" })).toHaveValue(/c1: 2\n[^]*x: c1\*u\n/);
});

test("the weights are drawn while they are being learnt", async ({ page, server }) => {
  await server.cli("plan", "examples/tasks/arm-reach.yaml", "--out", join(server.home, "reaches.csv"));
  await server.cli("recordings", "import", join(server.home, "reaches.csv"));
  await signIn(page, server, "/learn?task=arm-reach&recordings=reaches&method=mwal");
  await page.getByText("More options").click();
  await page.getByLabel("Iterations").fill("10000"); // Minutes of work.
  await page.getByRole("button", { name: "Learn", exact: true }).click();
  await expect(page.getByRole("img", { name: "weight against iteration" })).toBeVisible();
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("effort");
  await page.getByRole("button", { name: "Cancel job" }).click();
  await expect(page.getByText("This job was cancelled")).toBeVisible();
});
