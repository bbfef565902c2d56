import type { Locator, Page } from "@playwright/test";

import { expect, signIn, test } from "./fixtures";

/** Presses Tab until the target has the focus. */
async function tabTo(page: Page, target: Locator): Promise<void> {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 100; ++presses) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error("the keyboard cannot reach it");
}

const cursorLine = (editor: Locator) =>
  editor.evaluate((area: HTMLTextAreaElement) => area.value.slice(0, area.selectionStart).split("\n").length);

test("by keyboard alone, a task is broken, mended at its line, and planned", async ({ page, server }) => {
  await signIn(page, server);
  for (const name of ["Plan a movement", "hit-wrist"]) {
    await tabTo(page, page.getByRole("link", { name }).first());
    await page.keyboard.press("Enter");
  }
  const editor = page.getByRole("textbox", { name: "Task" });
  await tabTo(page, editor);
  for (const key of ["Control+Home", "ArrowDown", "ArrowDown", "End", "x", "Control+End", "Control+Enter"]) {
    await page.keyboard.press(key);
  }
  await expect(page.getByRole("alert")).toContainText("hit-wrist.yaml:3");
  expect(await cursorLine(editor)).toBe(3);

  await page.keyboard.press("Backspace");
  await page.keyboard.press("Control+Enter");
  await tabTo(page, page.getByRole("button", { name: "Convergence" }));
  await page.keyboard.press("Space");
  await expect(page.getByRole("img", { name: /against iteration/ }).first()).toBeVisible();
  await tabTo(page, page.getByRole("button", { name: "Movement" }));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("img", { name: "muscle-wrist" })).toHaveAttribute("data-tick", "100");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a plant is added, revised and deleted, with its edits kept and its text as text", async ({ page, server }) => {
  const markup = "<b>bold</b> & <script>alert(1)</script>";
  await signIn(page, server, "/plants/+new");
  const editor = page.getByRole("textbox", { name: "Plant" });
  const text = (await editor.inputValue()).replace(/description: .*/, `description: ${markup}`);
  await editor.fill(text.replace("q: qd", "q: qdd"));
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert")).toContainText("qdd");
  expect(await cursorLine(editor)).toBe(text.split("\n").indexOf("  q: qd") + 1);
  await editor.fill(text);
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("paragraph").filter({ hasText: markup })).toBeVisible();

  await editor.fill(text.replace("mass: 1", "mass: 7"));
  await page.reload();
  await expect(page.getByText("Not saved")).toBeVisible();
  await page.getByRole("button", { name: "Save as a new revision" }).click();
  await expect(page.getByText(/^mass\s=\s7,/)).toBeVisible();
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("row", { name: "my-pendulum" })).toContainText(`${markup}211, admin`);
});
