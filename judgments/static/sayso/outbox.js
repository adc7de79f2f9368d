// Sends answers in order, and keeps each until the server says that it has it.
import { recall, remember } from "./storage.js";

const TIMEOUT_MS = 15000;
const LONGEST_PAUSE_MS = 4000;

export class Outbox {
  #waiting = new Map();
  #sending = false;

  // `listener` has the methods stored(receipt), connected(isUp) and refused().
  constructor(address, answered, listener) {
    this.address = address;
    this.answered = answered;
    this.listener = listener;
    for (let position = 1; position <= answered; position++) remember(this.#key(position), null);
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
    let failures = 0;
    while (!this.isEmpty) {
      const reply = await this.#post(this.#waiting.get(this.answered + 1));
      failures = reply ? 0 : failures + 1;
      this.listener.connected(failures < 2);
      if (!reply) {
        const pause = Math.min(250 * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
        await new Promise((resume) => setTimeout(resume, pause));
      } else if (reply.error) {
        // Kept, it would be refused again after a reload. The trial is then asked again.
        remember(this.#key(this.answered + 1), null);
        return this.listener.refused();
      } else {
        while (this.answered < reply.answered) {
          this.#waiting.delete(++this.answered);
          remember(this.#key(this.answered), null);
        }
        this.listener.stored(reply);
      }
    }
    this.#sending = false;
  }

  // Our server's own reply, or null. A proxy's or a Wi-Fi portal's page is no acknowledgement.
  async #post(answer) {
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
    try {
      const response = await fetch(this.address, {
        method: "POST",
        body: new URLSearchParams(answer),
        keepalive: true,
        signal: request.signal,
      });
      const reply = await response.json();
      const isStored = response.ok && reply.answered >= answer.position;
      const isRefused = [404, 409, 422].includes(response.status) && reply.error;
      return isStored || isRefused ? reply : null;
    } catch {
      return null;
    } finally {
      clearTimeout(timer);
    }
  }

  #key(position) {
    return `sayso${this.address}${position}`;
  }
}
