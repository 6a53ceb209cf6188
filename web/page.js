/* global AbortController, clearTimeout, document, fetch, FormData, getSelection, navigator, Option, setTimeout */

// Text reaches the page only as text nodes, never as HTML.

/** Alternatives to a longer text differ in too many places to be of use. */
const longestWithAlternatives = 300;

const byId = (id) => document.getElementById(id);
const [source, target, text, translation] = ["source", "target", "text", "translation"].map(byId);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

async function call(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function showError(error) {
  byId("error").textContent = error?.message ?? "";
}

const [languages, settings] = await Promise.all([call("languages"), call("frontend/settings")]);
const languageOf = (code) => languages.find((language) => language.code === code);
const optionFor = (code) => new Option(languageOf(code).name, code);
const direction = () => ({ source: source.value, target: target.value, api_key: byId("key").value });

function setDirection(from, to) {
  const { targets } = languageOf(from);
  source.value = from;
  target.replaceChildren(...targets.map(optionFor));
  target.value = targets.includes(to) ? to : targets[0];
  [text.lang, translation.lang] = [from, target.value];
  const reversible = languageOf(target.value).targets.includes(from);
  byId("swap").disabled = !reversible;
  byId("swap").title = reversible ? "Swap languages" : "No model translates the other way";
}

function show(best, doubts = [], alternatives = []) {
  let end = 0;
  const nodes = doubts.flatMap(([from, to]) => [
    best.slice(end, from),
    create("mark", { textContent: best.slice(from, (end = to)), title: "The model is unsure of this sentence" }),
  ]);
  translation.replaceChildren(...nodes, best.slice(end));
  byId("legend").hidden = doubts.length === 0;
  byId("copy").disabled = best === "";
  byId("others").hidden = alternatives.length === 0;
  byId("alternatives").replaceChildren(
    ...alternatives.map((other, index) => {
      const button = create("button", { type: "button", textContent: other, dir: "auto", lang: target.value });
      button.addEventListener("click", () => {
        show(other, doubts.length > 0 ? [[0, other.length]] : [], alternatives.with(index, best));
        byId("alternatives").children[index].firstChild.focus();
      });
      const item = create("li");
      item.append(button);
      return item;
    }),
  );
}

let pending;
let timer;

async function translate() {
  pending = new AbortController();
  const { signal } = pending;
  const q = text.value;
  try {
    if (q.trim() === "") {
      show("");
    } else {
      const alternatives = q.length <= longestWithAlternatives ? 3 : 0;
      const body = JSON.stringify({ q, ...direction(), alternatives, details: true });
      const answer = await call("translate", {
        method: "POST",
        headers: { "content-type": "application/json" },
        body,
        signal,
      });
      show(answer.translatedText, answer.details.doubts, answer.alternatives);
    }
    showError();
  } catch (error) {
    if (signal.aborted) return;
    show("");
    showError(error);
  }
  translation.ariaBusy = "false";
}

/** Translates after a pause in the typing. An answer to earlier text is never shown. */
function schedule() {
  pending?.abort();
  clearTimeout(timer);
  translation.ariaBusy = "true";
  byId("count").textContent = `${text.value.length.toLocaleString()} / ${settings.charLimit.toLocaleString()}`;
  timer = setTimeout(translate, settings.frontendTimeout);
}

async function translateFile(file) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...direction(), file })) body.append(name, value);
  showError();
  byId("status").textContent = `Translating ${file.name}…`;
  try {
    const { translatedFileUrl, translated, flagged } = await call("translate_file", { method: "POST", body });
    // The address is made relative, so that it also works behind a proxy.
    const href = `download_file/${translatedFileUrl.split("/").at(-1)}`;
    const link = create("a", { href, download: "", textContent: `Download the translation of ${file.name}` });
    byId("status").replaceChildren(link, ` (${translated} translated, ${flagged} flagged)`);
    link.focus();
  } catch (error) {
    byId("status").textContent = "";
    showError(error);
  }
}

source.replaceChildren(...languages.filter(({ targets }) => targets.length > 0).map(({ code }) => optionFor(code)));
setDirection(settings.language.source.code, settings.language.target.code);
byId("key-field").hidden = !settings.keyRequired;
byId("file").accept = settings.supportedFilesFormat.join();
byId("formats").textContent = settings.supportedFilesFormat.join(" ");
schedule();

for (const field of [text, byId("key")]) field.addEventListener("input", schedule);
for (const select of [source, target]) {
  select.addEventListener("change", () => {
    setDirection(source.value, target.value);
    schedule();
  });
}
byId("swap").addEventListener("click", () => {
  text.value = translation.textContent || text.value;
  setDirection(target.value, source.value);
  show("");
  schedule();
});
byId("copy").addEventListener("click", async () => {
  // Plain HTTP from another computer has no clipboard, and there the selection is ready to be copied.
  getSelection().selectAllChildren(translation);
  await navigator.clipboard?.writeText(translation.textContent).catch(showError);
});
byId("choose").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target: input }) => {
  if (input.files.length > 0) translateFile(input.files[0]);
  input.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") translateFile(event.dataTransfer.files[0]);
  });
}
