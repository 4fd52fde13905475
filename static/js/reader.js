/** A document's text, bare or with one layer's marks. */
import { all, has, pageData } from "./dom.js";
import { byWord, loadKind } from "./text/workspace.js";

const data = pageData();
const workspace = has("[data-kind]") ? new (await loadKind("reader"))(data).workspace : byWord(data);
workspace.start();

for (const link of all("[data-keeps-place]")) {
  link.addEventListener("click", () => Object.assign(link, { hash: `at=${workspace.cursor.span.start}` }));
}
