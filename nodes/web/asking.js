// Questions to the pack's routes (nodes/routes.py), about values that may change faster than they are answered.
import { api } from "../../scripts/api.js";

const PAUSE_MS = 25; // between an answer and the next question

export async function ask(path, options) {
  const response = await api.fetchApi(path, options);
  if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
  return response.json();
}

let connections = 0; // a restarted server is asked again
api.addEventListener("reconnected", () => (connections += 1));

/** Asks one question at a time, until the last answer is to the question as it now stands. */
export class Asker {
  /** `question()` gives a string, or null for none. `request(question)` asks it. `hear(answer, isCurrent)` is told. */
  constructor(question, request, hear) {
    Object.assign(this, { question, request, hear });
  }

  get isDue() {
    const question = this.question();
    return question !== null && (question !== this.asked || this.connection !== connections);
  }

  async sync() {
    if (this.isAsking) return;
    this.isAsking = true;
    try {
      while (this.isDue) {
        [this.asked, this.connection] = [this.question(), connections];
        const answer = await this.request(this.asked).catch(() => ({ error: "ComfyUI did not answer." }));
        const isCurrent = this.question() === this.asked;
        if (!isCurrent) this.asked = undefined; // the value may yet come back to it
        this.hear(answer, isCurrent);
        await new Promise((done) => setTimeout(done, PAUSE_MS));
      }
    } finally {
      this.isAsking = false;
    }
  }
}
