// Calls the HTTP API.

let token = null;

export function useToken(secret) {
  token = secret;
}

export class Failure extends Error {
  constructor(message, status = 0, problem = {}) {
    super(message);
    this.status = status;
    this.problem = problem;
  }
}

/** An integer beyond 2^53 would be rounded, and a correction would then name another value. */
function exactly(key, value, context) {
  const rounded = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return rounded ? JSON.rawJSON(context.source) : value;
}

export const parse = (text) => JSON.parse(text, exactly);

/** The API advises a program, and names its arguments. These put that in the page's terms. */
const REWORDINGS = [
  [/^The token is missing.*/s, "That token is missing, unknown, expired or revoked. Paste a new one."],
  [/, aggregate them, or raise max_rows\.$/, ", or aggregate them."],
  [/, or raise the timeout\.$/, "."],
  [/^The time: /, ""],
  [/^valid_from\b/, "From"],
  [/^valid_to\b/, "Until"],
  [/^as_of\b/, "True on"],
  [/^known_at\b/, "As known on"],
  [/^since\b/, "From"],
  [/^until\b/, "To"],
  [/^k\b/, "Most items"],
];
const forThePage = (message) => REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), message);

const asJson = async (response) => parse(await response.text());

/** `read` makes the answer of a response that is no failure. */
export async function request(path, secret, body, read = asJson) {
  let response, answer;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${secret}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      cache: "no-store",
    });
    answer = await (response.ok ? read : asJson)(response);
  } catch {
    throw new Failure(
      response
        ? `The server's answer, with status ${response.status}, can't be read.`
        : "The server can't be reached. Check that it is still running.",
    );
  }
  if (response.ok) return answer;
  const message = answer.error?.message ?? `The server answered ${response.status}.`;
  throw new Failure(forThePage(message), response.status, answer.error);
}

/** With the page's token. Unlike `call`, it leaves the page as it is if the token is refused. */
export const callSignedIn = (path, body) => request(path, token, body);

/** With no `body`, a GET. */
export async function call(method, body, read) {
  const used = token;
  try {
    return await request(`../v1/${method}`, used, body, read);
  } catch (error) {
    // A late refusal of an earlier token says nothing of this one.
    if (error.status === 401 && used && used === token) dispatchEvent(new Event("signedout"));
    throw error;
  }
}
