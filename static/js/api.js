/** Requests to the REST API. */
import { t } from "./i18n.js";

const TIMEOUT = 45_000; // longer than the server waits for its database

export class ApiError extends Error {
  /** A status of 0 means that no usable answer came. */
  constructor(status, { code = "unreachable", message = t("The server cannot be reached."), details = {} } = {}) {
    super(message);
    Object.assign(this, { status, code, details });
  }
}

/** GET, or with a body POST. */
export async function request(url, body) {
  // Read each time: signing in again, in any tab, changes it.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  let response, answer;
  try {
    response = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: body && JSON.stringify(body),
      redirect: "error", // a network's login page must not pass for the server's answer
      signal: AbortSignal.timeout(TIMEOUT),
    });
    answer = await response.json();
  } catch {
    throw new ApiError(0);
  }
  if (!response.ok) throw new ApiError(answer.error ? response.status : 0, answer.error);
  return answer;
}
