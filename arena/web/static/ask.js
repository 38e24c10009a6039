// Requests that a page makes by itself.
"use strict";

/**
 * A GET, or with a `body` a POST. Throws an error whose message is for the reader, and whose
 * `status` is 0 if the server could not be reached.
 */
arena.ask = async (address, body) => {
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const headers = { Accept: "application/json", "X-CSRFToken": token, "X-Polling": "1" };
  const signal = AbortSignal.timeout(30_000);
  const request = { method: body ? "POST" : "GET", body, headers, signal, cache: "no-store" };
  const answer = await fetch(address, request).catch(() => null);
  if (answer?.ok) return answer;
  const refusal = await answer?.json().catch(() => null); // a proxy's page is no JSON
  const status = refusal?.error ? answer.status : 0;
  throw Object.assign(new Error(refusal?.error ?? "The server cannot be reached."), { status });
};

/** An error in words, with a way back in for somebody who has been logged out. */
arena.explain = ({ message, status }) =>
  status === 401
    ? [`${message} `, arena.make("a", { href: location.pathname + location.search }, "Log in"), "."]
    : [message];

arena.sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
