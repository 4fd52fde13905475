/** Starts Swagger UI. Its own start-up script is inline, which the content security policy forbids. */
const domNode = document.querySelector("#reference");

globalThis.SwaggerUIBundle({ domNode, url: domNode.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: 0 });
