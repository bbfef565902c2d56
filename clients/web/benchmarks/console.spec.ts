// How long large views take to open: from asking for the URL, with the console's files cached, until they are drawn.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { signIn, test } from "../tests/fixtures";

async function timeOpening(page: Page, what: string, url: string, drawn: string): Promise<void> {
  await page.addInitScript((selector) => {
    const afterPaint = (then: () => void) => requestAnimationFrame(() => setTimeout(then));
    // Charts are drawn just after their canvases have first been painted.
    const done = () => afterPaint(() => afterPaint(() => console.log(`opened ${performance.now()}`)));
    const look = () => (document.querySelector(selector) ? done() : requestAnimationFrame(look));
    look();
  }, drawn);
  const times = [];
  for (let round = 0; round < 5; ++round) {
    const opened = page.waitForEvent("console", (message) => message.text().startsWith("opened "));
    await page.goto(url, { waitUntil: "commit" });
    times.push(Math.round(Number((await opened).text().split(" ")[1])));
  }
  const first = times[0];
  console.log(`${what}: first ${first} ms, median of 5 ${times.sort((a, b) => a - b)[2]} ms`);
}

test("a long recording", async ({ page, ownServer: server }) => {
  const rows = Array.from({ length: 1_000_000 }, (_, row) =>
    [row / 1000, ...[1, 2, 3, 4].map((k) => (Math.sin((k * row) / 9000) + Math.random() / 5).toFixed(5))].join(","),
  );
  const file = join(server.home, "long.csv");
  writeFileSync(file, `t,a,b,c,d\n${rows.join("\n")}\n`);
  await signIn(page, server, "/recordings");
  const start = performance.now();
  await page.getByLabel("files here").setInputFiles(file);
  await page.locator("canvas").first().waitFor();
  console.log(`From choosing its file until it is drawn: ${Math.round(performance.now() - start)} ms`);
  await timeOpening(page, "A synthetic recording of 1,000,000 rows and 4 signals", page.url(), "canvas");
});

test("many jobs", async ({ page, ownServer: server }) => {
  await server.stop();
  await server.start("--workers", "0");
  const task =
    "{plant: noisy-mass, duration: 1, steps: 2, integrator: euler, costs: [{name: a, weight: 1, running: a^2}], starts: [{p: 1}]}";
  const job = { plan: { task: { file: { name: "small.yaml", content: btoa(task) } } } };
  async function submit(count: number) {
    for (let done = 0; done < count; ++done) await server.call("Jobs/StartJob", job);
  }
  await Promise.all(Array.from({ length: 20 }, () => submit(500)));
  await signIn(page, server);
  await timeOpening(page, "The list of 10,000 jobs", `${server.url}/jobs`, "tbody tr");
});
