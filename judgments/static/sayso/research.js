// Conveniences for researcher pages. Every form also works without them.

const data = (id) => JSON.parse(document.getElementById(id).textContent);
const field = (name) => document.querySelector(`[data-field="${name}"]`);

function showOptions(name, isOffered) {
  for (const box of field(name).querySelectorAll("input")) {
    box.closest("div").hidden = !isOffered(box.value);
    box.checked &&= isOffered(box.value);
  }
}

function keepInStep(form, update) {
  form.addEventListener("change", update);
  update();
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = button.previousElementSibling;
    source.select();
    // The clipboard API exists only on HTTPS and on this computer.
    await navigator.clipboard?.writeText(source.value).catch(() => document.execCommand("copy"));
    if (!navigator.clipboard) document.execCommand("copy");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

// A double click must not make two projects, datasets or studies.
for (const form of document.querySelectorAll("form[method=post]")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 3000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}

const study = document.getElementById("study-form");
if (study) {
  const questions = data("questions");
  const { task, question } = study.elements;
  for (const radio of task) {
    radio.addEventListener("change", () => {
      if (Object.values(questions).includes(question.value)) question.value = questions[task.value];
    });
  }
  keepInStep(study, () => {
    for (const name of ["points", "labels"]) field(name).hidden = task.value !== "likert";
  });
}

const factor = field("contrast_factor")?.querySelector("select");
if (factor) {
  keepInStep(factor.form, () => {
    for (const name of ["signal", "noise"]) {
      field(name).hidden = !/^\d+$/.test(factor.value);
      showOptions(name, (level) => level.startsWith(`${factor.value}.`));
    }
  });
}

if (document.getElementById("ready-pivots")) {
  const source = field("source").querySelector("select");
  keepInStep(source.form, () => {
    showOptions("pivots", (code) => data("ready-pivots")[source.value].includes(code));
  });
}

// What is stored must be what was previewed, so a change to the reading asks for a new preview.
for (const form of document.querySelectorAll("form[data-previewed]")) {
  form.addEventListener("input", ({ target }) => {
    if (target.name === "factor") form.elements.by_hand.checked = true;
    if (target.name !== "name" && form.elements.store) form.elements.store.disabled = true;
  });
}
