/** Requests to the REST API. */
import { address } from "./dom.js";
import { t } from "./i18n.js";

const TIMEOUT = 45_000; // longer than the server waits for its database

export class ApiError extends Error {
  /**
   * @param {number} status 0 means that no usable answer came
   * @param {{code?: string, message?: string, details?: Record<string, unknown>}} [problem]
   */
  constructor(status, { code = "unreachable", message = t("The server cannot be reached."), details = {} } = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = details;
  }

  /** Whether the same request may succeed later, as it is. */
  get passes() {
    return this.status === 0 || this.status === 429 || this.status >= 500 || this.code === "not_authenticated";
  }
}

/** What a `catch` got, if it is a refusal. A fault of the script is thrown on. @param {unknown} error */
export function refusal(error) {
  if (error instanceof ApiError) return error;
  throw error;
}

/**
 * GET, or with a body POST.
 * @param {string} url
 * @param {object} [body]
 * @param {RequestInit} [options]
 */
export async function request(url, body, options) {
  // Read each time: signing in again, in any tab, changes it.
  const name = `${document.documentElement.dataset.csrfCookie}=`;
  const token =
    document.cookie
      .split("; ")
      .find((cookie) => cookie.startsWith(name))
      ?.slice(name.length) ?? "";
  let response, answer;
  try {
    response = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: body && JSON.stringify(body),
      redirect: "error", // a network's login page must not pass for the server's answer
      signal: AbortSignal.timeout(TIMEOUT),
      ...options,
    });
    answer = await response.json();
  } catch {
    throw new ApiError(0);
  }
  if (!response.ok) throw new ApiError(answer.error ? response.status : 0, answer.error);
  return answer;
}

/** Whether the browser is still signed in as the person to whom this page was served. */
export async function isSamePerson() {
  const response = await fetch(address(""), { signal: AbortSignal.timeout(TIMEOUT) }).catch(() => null);
  if (!response?.ok) throw new ApiError(0);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.body.dataset.user === document.body.dataset.user;
}
