// Sends answers in order, and keeps each until the server says that it has it.
import { deliver } from "./deliver.js";
import { recall, remember } from "./storage.js";

export class Outbox {
  #waiting = new Map();
  #sending = false;

  // `listener` has the methods stored(receipt, position) and refused().
  constructor(address, answered, listener) {
    this.address = address;
    this.listener = listener;
    // Another tab may have had answers acknowledged since the server wrote this page.
    this.answered = Math.max(answered, recall(this.#key("answered")) ?? 0);
    for (let position = 1; position <= this.answered; position++) remember(this.#key(position), null);
    for (let answer; (answer = recall(this.#key(this.given + 1))); ) {
      this.#waiting.set(answer.position, answer);
    }
  }

  // How many answers the participant has given, whether or not they have arrived.
  get given() {
    return this.answered + this.#waiting.size;
  }

  get isEmpty() {
    return this.#waiting.size === 0;
  }

  add(answer) {
    // Another tab may have answered this trial first, and the first answer stands.
    const first = recall(this.#key(answer.position)) ?? answer;
    this.#waiting.set(first.position, first);
    remember(this.#key(first.position), first);
    this.send();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    while (!this.isEmpty) {
      const answer = this.#waiting.get(this.answered + 1);
      const reply = await deliver(this.address, answer, (sent) => sent.answered >= answer.position);
      if (reply.error) {
        // Kept, it would be refused again after a reload. The trial is then asked again.
        remember(this.#key(answer.position), null);
        remember(this.#key("answered"), null);
        return this.listener.refused();
      }
      remember(this.#key("answered"), reply.ending ? null : reply.answered);
      while (this.answered < reply.answered) {
        this.#waiting.delete(++this.answered);
        remember(this.#key(this.answered), null);
      }
      this.listener.stored(reply, answer.position);
    }
    this.#sending = false;
  }

  #key(name) {
    return `sayso${this.address}${name}`;
  }
}
