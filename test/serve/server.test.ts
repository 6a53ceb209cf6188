import { spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { translate } from "libretranslate";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { serve, type ServeOptions, type Server } from "../../src/serve/server.js";
import { commandPath } from "../harness.js";
import { backwards, fakeEngine, fakeTranslator, wordByWord } from "../translate/fakes.js";
import { toySentences, trainToyModel } from "../translate/model.js";

const forward = () => fakeTranslator(fakeEngine((text) => [wordByWord(text), `${wordByWord(text)}!`]));
const backward = () => fakeTranslator(fakeEngine(backwards), { sourceLanguage: "en", targetLanguage: "gl" });
const pair = { source: "gl", target: "en" };

async function post(url: string, body: object, signal?: AbortSignal) {
  const isForm = body instanceof URLSearchParams || body instanceof FormData;
  const json = { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, { method: "POST", signal, ...(isForm ? { body } : json) });
  return { status: response.status, ...((await response.json()) as object) } as Record<string, unknown>;
}

function multipart(fields: Record<string, string | File>): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}

async function start(options: Partial<ServeOptions>) {
  const server = await serve({ models: [forward()], port: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}

/** A model that answers only once `release` is called. */
function heldModel() {
  const signals: (AbortSignal | undefined)[] = [];
  let release = () => {};
  const gate = new Promise<void>((resolve) => (release = resolve));
  const model = fakeTranslator(undefined, undefined, (options) => (signals.push(options?.signal), gate));
  return { model, signals, release };
}

describe("the API", () => {
  let server: Server;
  beforeAll(async () => void (server = await serve({ models: [forward(), backward()], port: 0 })));
  afterAll(() => server.close());
  const ask = (body: object, path = "/translate") => post(server.url + path, body);

  test("a published LibreTranslate client works unchanged", async () => {
    expect(await translate({ query: "O gato dorme.", ...pair, apiurl: server.url })).toBe("The cat sleeps.");
    expect(await translate({ query: "<b>dog</b>", target: "gl", format: "html", apiurl: server.url })).toBe(
      "<b>can</b>",
    );
  });

  test("it listens on loopback and lists its languages", async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(await (await fetch(`${server.url}/health`)).json()).toEqual({ status: "ok", queued: 0 });
    expect(await (await fetch(`${server.url}/languages`)).json()).toEqual([
      { code: "gl", name: "Galician", targets: ["en"] },
      { code: "en", name: "English", targets: ["gl"] },
    ]);
  });

  test("JSON and both kinds of form give the same answer", async () => {
    const fields = { q: "aquí & agora", source: "gl", target: "en-US" };
    for (const body of [fields, new URLSearchParams(fields), multipart(fields)]) {
      expect(await ask(body)).toEqual({ status: 200, translatedText: "here & now" });
    }
  });

  test("a list is answered with lists", async () => {
    expect(await ask({ q: ["gato", ""], source: "auto", target: "en", alternatives: 2 })).toEqual({
      status: 200,
      translatedText: ["cat", ""],
      alternatives: [["cat!"], []],
      detectedLanguage: [
        { language: "gl", confidence: 90 },
        { language: "gl", confidence: 0 },
      ],
    });
  });

  test("it detects each model's source language", async () => {
    expect((await ask({ q: "o gato dorme" }, "/detect"))[0]).toEqual({ language: "gl", confidence: 90 });
    expect((await ask({ q: "the cat sleeps" }, "/detect"))[0]).toEqual({ language: "en", confidence: 90 });
  });

  test.each([
    [{ ...pair }, 400, "Invalid request: missing q parameter"],
    [{ q: "a", source: "gl" }, 400, "Invalid request: missing target parameter"],
    [{ q: [1], ...pair }, 400, "q must be text"],
    [{ q: "a", source: "fr", target: "en" }, 400, "fr is not supported"],
    [{ q: "a", ...pair, format: "pdf" }, 400, "pdf format is not supported"],
    [{ q: "a".repeat(100_001), ...pair }, 400, "exceeds text limit"],
    [{ q: "a".repeat(2 ** 20), ...pair }, 413, "too large"],
  ])("a bad request gets LibreTranslate's error shape (%#)", async (body, status, error) => {
    expect(await ask(body)).toEqual({ status, error: expect.stringContaining(error) });
  });

  test("a file is translated and downloaded, and a bad one refused without naming a path", async () => {
    const upload = (name: string, content: string) =>
      ask(multipart({ ...pair, file: new File([content], name) }), "/translate_file");
    const download = await fetch((await upload("menú.json", '{"a": "gato"}')).translatedFileUrl as string);
    expect(download.headers.get("content-disposition")).toBe("attachment; filename*=UTF-8''men%C3%BA.en.json");
    expect(await download.text()).toBe('{"a": "cat"}');
    expect(await upload("a.json", "{\n,")).toEqual({
      status: 400,
      error: expect.stringMatching(/^Line 2: The JSON is malformed/),
    });
    expect((await upload("a.pdf", "x")).status).toBe(400);
    expect((await upload("a.txt", "x".repeat(6 * 2 ** 20))).status).toBe(413);
  });
});

test("with several models into one language, auto chooses for each text", async () => {
  const engine = fakeEngine((text) => text.replace("chat", "cat"));
  const { url } = await start({
    models: [forward(), fakeTranslator(engine, { sourceLanguage: "fr", targetLanguage: "en" })],
  });
  expect(await post(`${url}/translate`, { q: ["can", "chat"], source: "auto", target: "en" })).toMatchObject({
    translatedText: ["dog", "cat"],
    detectedLanguage: [{ language: "gl" }, { language: "fr" }],
  });
});

test("an API key is required when one is set", async () => {
  const { url } = await start({ apiKey: "secret" });
  const statusWith = async (api_key?: string) =>
    (await post(`${url}/translate`, { q: "can", ...pair, api_key })).status;
  expect([await statusWith(), await statusWith("wrong"), await statusWith("secret")]).toEqual([400, 403, 200]);
  expect((await post(`${url}/detect`, { q: "can" })).status).toBe(400);
});

test("only the sites that were allowed can use it from a browser", async () => {
  const { url } = await start({ allowOrigin: ["https://words.example"] });
  const ask = (headers: Record<string, string>) =>
    new Promise((resolve) => {
      get(`${url}/languages`, { headers }, (response) =>
        resolve([response.resume().statusCode, response.headers["access-control-allow-origin"]]),
      );
    });
  expect(await ask({ origin: "https://words.example", host: "words.example" })).toEqual([200, "https://words.example"]);
  expect(await ask({ origin: "https://other.example" })).toEqual([200, undefined]);
  expect(await ask({ host: "other.example" })).toEqual([403, undefined]);
});

test("a full queue answers 429, a client that leaves aborts its work, and shutdown waits for the rest", async () => {
  const { model, signals, release } = heldModel();
  const server = await serve({ models: [model], port: 0, limits: { queuedRequests: 2 } });
  const ask = (signal?: AbortSignal) => post(`${server.url}/translate`, { q: "can", ...pair }, signal);
  const leaving = new AbortController();
  const [staying, left] = [ask(), ask(leaving.signal).catch(() => "left")];
  await vi.waitFor(() => expect(signals).toHaveLength(2), 10_000);
  expect(await ask()).toEqual({ status: 429, error: expect.any(String) });

  leaving.abort();
  await vi.waitFor(() => expect(signals.filter((signal) => signal?.aborted)).toHaveLength(1), 10_000);
  const closed = server.close();
  release();
  expect([await staying, await left]).toEqual([{ status: 200, translatedText: "dog" }, "left"]);
  await closed;
});

test("a failure is reported without the user's text", async () => {
  const messages: unknown[] = [];
  const engine = fakeEngine((text) => {
    throw new Error(`cannot read ${text}`);
  });
  const { url } = await start({ models: [fakeTranslator(engine)], onProgress: (event) => messages.push(event) });
  expect(await post(`${url}/translate`, { q: "my diary", ...pair })).toEqual({
    status: 500,
    error: "Cannot translate text",
  });
  expect(messages).toHaveLength(1);
  expect(JSON.stringify(messages)).not.toContain("diary");
});

test("a port in use is explained", async () => {
  const { url } = await start({});
  await expect(serve({ models: [forward()], port: Number(new URL(url).port) })).rejects.toThrow(/is in use/);
});

test("kindred serve gives 64 clients each their own text, logs none of it, and stops cleanly", async () => {
  const child = spawn(process.execPath, [commandPath, "serve", await trainToyModel(), "--port", "0"]);
  onTestFinished(() => void child.kill());
  const [url] = /http\S+/.exec(String(await once(child.stdout, "data")))!;
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
  await Promise.all(
    Array.from({ length: 64 }, async (_, client) => {
      for (const sentence of toySentences(3, client)) {
        const { translatedText } = await post(`${url}/translate`, { q: `${sentence}\n${client}`, ...pair });
        expect(translatedText).toBe(`${wordByWord(sentence)}\n${client}`);
      }
    }),
  );
  child.kill("SIGTERM");
  const [code] = await once(child, "exit");
  if (process.platform !== "win32") expect(code).toBe(0);
  expect(log).toBe("");
});
