// Downloads an answer whole, as CSV. The server makes the file, so that one rule keeps formulas out of every CSV.

import { call } from "./api.js";
import { download } from "./dom.js";
import { form, submit } from "./parts.js";

/** `method` is "cypher" or "ask", and `given` the arguments of that route. */
export function csvButton(name, method, given) {
  const act = async () =>
    download(name, "text/csv", await call("csv", { method, arguments: given }, (response) => response.blob()));
  const element = form(act, submit("Download as CSV", "plain"));
  element.classList.add("download");
  return element;
}
