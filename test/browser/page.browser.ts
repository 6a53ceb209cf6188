import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { serve, type ServeOptions } from "../../src/serve/server.js";
import { backwards, fakeEngine, fakeTranslator, wordByWord } from "../translate/fakes.js";

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
});
afterAll(() => browser.close());

const forward = fakeTranslator(
  fakeEngine((sentence) => [
    { text: wordByWord(sentence), confidence: sentence.includes("pan") ? 0.1 : 0.9 },
    wordByWord(sentence).replace("cat", "kitten"),
  ]),
);
const backward = fakeTranslator(fakeEngine(backwards), { sourceLanguage: "en", targetLanguage: "gl" });

/** The page, which must make no outside request and raise no error before the test ends. */
async function open(options: Partial<ServeOptions>, device: BrowserContextOptions = {}): Promise<Page> {
  const server = await serve({ models: [forward], port: 0, ...options });
  const page = await browser.newPage(device);
  const problems: string[] = [];
  page.on("request", (request) => request.url().startsWith(server.url) || problems.push(request.url()));
  page.on("pageerror", (error) => problems.push(error.message));
  onTestFinished(async () => {
    await page.close();
    await server.close();
    expect(problems).toEqual([]);
  });
  await page.goto(server.url);
  await page.locator("#count:not(:empty)").waitFor();
  return page;
}

const shows = (page: Page, selector: string, text: string) =>
  expect.poll(() => page.locator(selector).textContent(), { timeout: 20_000 }).toBe(text);

/** Set SCREENSHOTS to a folder to keep pictures of the page. */
async function photograph(page: Page, name: string): Promise<void> {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, name), fullPage: true });
}

test("by keyboard alone: type, see doubts, take an alternative, swap", async () => {
  const page = await open({ models: [forward, backward] });
  await page.keyboard.type("O gato <b>dorme</b>. O can come pan.");
  await shows(page, "output", "The cat <b>sleeps</b>. The dog eats bread.");
  expect(await page.locator("output > *").allTextContents()).toEqual(["The dog eats bread."]);
  await photograph(page, "desktop.png");

  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await shows(page, "output", "The kitten <b>sleeps</b>. The dog eats bread.");
  for (const key of [...Array(5).fill("Shift+Tab"), "Enter"]) await page.keyboard.press(key);
  await shows(page, "output", "A kitten <b>dorme</b>. A can come pan.");
  expect(await page.getByLabel("Translate from").inputValue()).toBe("en");
});

test("a dropped file comes back translated, and a bad one is explained", async () => {
  const page = await open({});
  async function drop(name: string, content: string) {
    const dataTransfer = await page.evaluateHandle(
      `{ const transfer = new DataTransfer(); transfer.items.add(new File([${JSON.stringify(content)}], "${name}")); transfer }`,
    );
    await page.dispatchEvent("textarea", "drop", { dataTransfer });
  }
  await drop("menu.po", 'msgid "Gardar"\nmsgstr ""\n');
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link").click()]);
  expect(download.suggestedFilename()).toBe("menu.en.po");
  expect(readFileSync(await download.path(), "utf8")).toBe('#, fuzzy\nmsgid "Gardar"\nmsgstr "Save"\n');
  await drop("photo.png", "x");
  await expect.poll(() => page.getByRole("alert").textContent(), { timeout: 20_000 }).toContain("not supported");
});

test("on a phone, with a key and one direction", async () => {
  const page = await open(
    { apiKey: "secret" },
    { viewport: { width: 360, height: 720 }, isMobile: true, colorScheme: "dark" },
  );
  expect(await page.getByLabel("Swap languages").isDisabled()).toBe(true);
  await page.getByLabel("Text to translate").fill("O gato come pan.");
  await shows(page, "#error", "Please contact the server operator to get an API key");
  await page.getByLabel("API key").fill("secret");
  await shows(page, "output", "The cat eats bread.");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(360);
  await photograph(page, "phone.png");
});
