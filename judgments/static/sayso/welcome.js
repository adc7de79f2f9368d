// One browser keeps one ticket for a study, so a second tab or visit finds the same participation.
import { recall, remember } from "./storage.js";

const form = document.getElementById("entry");
const key = form.dataset.memory;

if (key) {
  if ("refused" in form.dataset) remember(key, null);
  const returning = Boolean(recall(key));
  document.getElementById("newcomer").hidden = returning;
  document.getElementById("returning").hidden = !returning;

  form.addEventListener("submit", () => {
    form.elements.ticket.value = recall(key) ?? form.elements.ticket.value;
    remember(key, form.elements.ticket.value);
  });
}
