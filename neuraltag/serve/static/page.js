// Texts and labels reach the page only through `append` and `textContent`, so they stay text.

const find = (selector) => document.querySelector(selector);
const [form, input, status] = ["form", "textarea", "#status"].map(find);
const GOLDEN_ANGLE = 137.5; // keeps the hues of neighbouring labels far apart
let pending;

async function ask(path, options) {
  const response = await fetch(path, options);
  const content = await response.json();
  if (!response.ok) throw new Error(content.detail);
  return content;
}

// Both of these give the text between marks as strings, and each mark as an object.
function* entities({ text, entities }) {
  const characters = Array.from(text); // offsets count code points, and JavaScript's strings do not
  let done = 0;
  for (const entity of entities) {
    yield characters.slice(done, entity.start).join("");
    yield entity;
    done = entity.end;
  }
  yield characters.slice(done).join("");
}

function* words({ text, words, tags, probabilities }) {
  let done = 0;
  for (const [index, word] of words.entries()) {
    const start = text.indexOf(word, done);
    yield text.slice(done, start);
    yield { text: word, label: tags[index], probability: probabilities[index] };
    done = start + word.length;
  }
  yield text.slice(done);
}

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function show(result, model) {
  const [tagged, legend] = [new DocumentFragment(), new DocumentFragment()];
  const counts = new Map();
  const mark = (label, text, ...note) => {
    const made = element("mark", element("bdi", text), element("small", ...note));
    made.style.setProperty("--hue", 240 + GOLDEN_ANGLE * model.labels.indexOf(label));
    return made;
  };
  for (const part of model.has_spans ? entities(result) : words(result)) {
    if (typeof part === "string") {
      tagged.append(part);
    } else {
      const { label, text, probability } = part;
      tagged.append(mark(label, text, element("b", label), ` ${probability.toFixed(2)}`));
      counts.set(label, (counts.get(label) ?? 0) + 1);
    }
  }
  for (const [label, count] of counts) legend.append(mark(label, label || "span", count));
  find("#tagged").replaceChildren(tagged);
  find("#tagged").classList.toggle("plain", !model.has_spans);
  find("#legend").replaceChildren(legend);
  find("section").hidden = false;
}

function report(message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
}

const counted = (n, one, many) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

async function describe() {
  const model = await ask("health");
  const labels = counted(model.labels.length, "label", "labels");
  find("#model").textContent = `${model.model} model, ${labels}`;
  return model;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  pending?.abort();
  const { signal } = (pending = new AbortController());
  report("Tagging…");
  try {
    const model = await describe(); // the server may have been restarted with another
    const body = JSON.stringify({ texts: [input.value], probabilities: !model.has_spans });
    const [result] = (await ask("tag", { method: "POST", body, signal })).results;
    show(result, model);
    const found = model.has_spans ? `${counted(result.entities.length, "entity", "entities")} in ` : "";
    report(found + counted(result.words.length, "word", "words"));
  } catch (error) {
    if (signal.aborted) return;
    find("section").hidden = true;
    report(error instanceof TypeError ? "The server does not answer." : error.message, true);
  }
});

input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
input.addEventListener("paste", () => setTimeout(() => form.requestSubmit()));
describe();
