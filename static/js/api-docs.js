/** Starts Swagger UI. Its own start-up script is inline, which the content security policy forbids. */
const domNode = document.getElementById("reference");
const start = Reflect.get(globalThis, "SwaggerUIBundle");

start({ domNode, url: domNode?.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: 0 });
