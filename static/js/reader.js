/** A document's bare text. */
import { pageData } from "./dom.js";
import { Workspace } from "./text/workspace.js";

const workspace = new Workspace(pageData());
workspace.start();

for (const link of document.querySelectorAll("[data-keeps-place]")) {
  link.addEventListener("click", () => (link.hash = `at=${workspace.cursor.span.start}`));
}
