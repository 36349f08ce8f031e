// Asking the server.

import { queryOf } from "./state.js";
import { say } from "./words.js";

export const urlOf = (endpoint, values = {}) => `api/${endpoint}?${queryOf(values)}`;

export async function get(endpoint, values) {
  const response = await fetch(urlOf(endpoint, values)).catch(() => {
    throw new Error(say("unreachable"));
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const lastAnswers = new Map();

/** As `get`, but an endpoint's last question is not asked twice. */
export function recall(endpoint, values) {
  const url = urlOf(endpoint, values);
  if (lastAnswers.get(endpoint)?.url !== url) {
    const answer = get(endpoint, values);
    answer.catch(() => lastAnswers.delete(endpoint));
    lastAnswers.set(endpoint, { url, answer });
  }
  return lastAnswers.get(endpoint).answer;
}

export const forget = () => lastAnswers.clear();

/**
 * Run a job one at a time, and once more if it was asked for meanwhile. So an old answer never
 * covers a newer one, and a dragged slider piles up no requests. The job is given `isStale()`.
 */
export function oneAtATime(job) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await job(() => wanted);
      }
    } finally {
      running = false;
    }
  };
}
