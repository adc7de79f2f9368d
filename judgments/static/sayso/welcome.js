// One browser keeps one ticket for a study, so a second tab or visit finds the same participation.
import { recall, remember } from "./storage.js";
import { channel } from "./tabs.js";

const BROWSER = "sayso/browser";
const form = document.getElementById("entry");
const key = document.body.dataset.memory;
let openPage = null;

function greet(isReturning) {
  document.getElementById("newcomer").hidden = isReturning;
  document.getElementById("returning").hidden = !isReturning;
}

function randomMark() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

if (key) {
  if ("refused" in form.dataset) remember(key, null);
  addEventListener("pageshow", () => greet(Boolean(recall(key) || openPage)));
  greet(Boolean(recall(key)));

  // Without storage, only a tab that is still open can tell.
  channel(key, (message) => {
    if (!message.page) return;
    openPage = message.page;
    greet(true);
  })?.postMessage({ asks: true });

  form.addEventListener("submit", (event) => {
    if (event.submitter?.value === "no") return;
    if (openPage && !recall(key)) {
      event.preventDefault();
      return location.assign(openPage);
    }
    form.elements.ticket.value = recall(key) ?? form.elements.ticket.value;
    remember(key, form.elements.ticket.value);
    form.elements.browser.value = recall(BROWSER) ?? randomMark();
    remember(BROWSER, form.elements.browser.value);
  });
}
