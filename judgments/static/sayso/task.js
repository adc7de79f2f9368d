// Shows the trials and times each step. The next sentence never waits for the network.
import { Outbox } from "./outbox.js";

const DOUBLE_CLICK_MS = 400;
const CHORD_MS = 100;

const byId = (id) => document.getElementById(id);
const plan = JSON.parse(byId("plan").textContent);
const total = plan.sentences.length;

let position = 0; // The trial on the screen, from 1.
let step = null; // The group of buttons that is waiting for an answer.
let shownAt = 0;
let decision = null;
let held = null; // The key of the last answer, while it is down.

const outbox = new Outbox(`${location.pathname}answer/`, plan.answered, {
  stored(receipt) {
    if (receipt.completion_code !== null) {
      byId("code").textContent = receipt.completion_code;
      byId("progress").value = total;
      showScreen("done");
    } else if (receipt.answered >= position) {
      nextTrial(); // Another tab is further on.
    }
  },
  connected: (isUp) => (byId("offline").hidden = isUp),
  refused: () => showScreen("refused"),
});

function showScreen(id) {
  step = null;
  for (const screen of document.querySelectorAll("main > section")) screen.hidden = screen.id !== id;
}

function showStep(id) {
  for (const each of document.querySelectorAll(".step")) each.hidden = each.id !== id;
  step = byId(id);
  step.focus({ preventScroll: true }); // Or Enter would press the last button again.
  // The clock starts with the frame that draws the step.
  const asked = (shownAt = performance.now());
  requestAnimationFrame(() => {
    if (shownAt === asked) shownAt = performance.now();
  });
}

function phase() {
  if (position <= plan.practice) return `Practice ${position} of ${plan.practice}`;
  const isFirstReal = plan.practice > 0 && position === plan.practice + 1;
  return isFirstReal ? "Practice is over; the study starts here." : "";
}

function nextTrial() {
  position = outbox.given + 1;
  byId("progress").value = outbox.given;
  if (position > total) return showScreen("saving");
  showScreen("trial");
  byId("sentence").textContent = plan.sentences[position - 1];
  byId("phase").textContent = phase();
  showStep("response");
}

function choose(button, event) {
  const value = Number(button.dataset.value);
  const elapsed = Math.max(0, Math.round(event.timeStamp - shownAt));
  if (step.id === "confidence") {
    outbox.add({ ...decision, confidence: value, confidence_rt_ms: elapsed });
  } else {
    decision = { position, response: value, rt_ms: elapsed };
    if (plan.confidence) return showStep("confidence");
    outbox.add(decision);
  }
  nextTrial();
}

function buttonForKey(event) {
  const buttons = [...step.querySelectorAll("button")];
  const withKey = (key) => buttons.find((button) => button.dataset.key === key.toLowerCase());
  if (/^[a-z0-9]$/i.test(event.key)) return withKey(event.key);
  // Cyrillic or French layouts type something else on these keys, so go by the key's place.
  const place = /^(?:Key|Digit|Numpad)(.)$/.exec(event.code);
  return place && withKey(place[1]);
}

document.addEventListener("keydown", (event) => {
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  const button = buttonForKey(event);
  if (!button) return;
  event.preventDefault();
  // A finger that lands on two keys would answer the next sentence too.
  const isChord = held && step.id === held.step && event.timeStamp - held.since < CHORD_MS;
  if (event.repeat || isChord) return;
  held = { code: event.code, step: step.id, since: event.timeStamp };
  choose(button, event);
});

document.addEventListener("keyup", (event) => {
  if (event.code === held?.code) held = null;
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-value]");
  // The second half of a double click would answer a step that nobody has read.
  const isEcho = event.detail > 1 && event.timeStamp - shownAt < DOUBLE_CLICK_MS;
  if (!button || !step?.contains(button)) return;
  if (isEcho) step.focus({ preventScroll: true });
  else choose(button, event);
});

addEventListener("beforeunload", (event) => {
  if (!outbox.isEmpty && byId("refused").hidden) event.preventDefault();
});

byId("start").addEventListener("click", nextTrial);
if (outbox.given === 0) {
  showScreen("instructions");
} else {
  nextTrial();
  outbox.send();
}
