// The API's reference, drawn from its OpenAPI description. Each route can be tried.

import { request, saveAs, send } from "./api.js";
import { element, number } from "./dom.js";

let schemas;

const nameOf = (schema) => schema.$ref?.split("/").pop();
const resolved = (schema) => schemas[nameOf(schema)] ?? schema;
const alternatives = (schema) => schema.anyOf ?? [schema];
const jsonSchema = (message) => message?.content?.["application/json"]?.schema;
const prose = (text = "") => text.split("`").map((part, n) => (n % 2 ? element("code", part) : part));

function typeOf(schema) {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return nameOf(schema) ?? schema.type;
}

function limitsOf(schema) {
  const words = {
    minimum: "From #.",
    exclusiveMinimum: "Above #.",
    maximum: "Up to #.",
    exclusiveMaximum: "Below #.",
    maxLength: "Up to # characters.",
    maxItems: "Up to # items.",
  };
  const [main] = alternatives(schema);
  const given = main.prefixItems ? [] : Object.keys(words).filter((key) => key in main);
  const limits = given.map((key) => words[key].replace("#", number(main[key])));
  if ("default" in schema) limits.push(`Default: ${JSON.stringify(schema.default)}.`);
  return limits.join(" ");
}

function fieldList({ properties, required = [] }, isQuestion) {
  const row = ([name, schema]) => {
    const inner = resolved(alternatives(schema)[0].items ?? alternatives(schema)[0]);
    return element(
      "li",
      element("code", name),
      element("span.type", typeOf(schema), isQuestion && required.includes(name) && ", required"),
      element("span", prose(schema.description), " ", isQuestion && limitsOf(schema)),
      inner.properties && fieldList(inner, isQuestion),
    );
  };
  return element("ul.fields", Object.entries(properties).map(row));
}

function exampleOf(reference) {
  const schema = resolved(reference);
  if (schema.items) return [exampleOf(schema.items)];
  if (!schema.properties) return schema.examples?.[0] ?? schema.default ?? schema.enum?.[0] ?? (schema.type === "string" ? "" : undefined);
  return Object.fromEntries(Object.entries(schema.properties).map(([name, field]) => [name, exampleOf(field)]));
}

function trial(method, path, body, writes) {
  const address = element("input", { value: path, "aria-label": "Path" });
  const value = body && JSON.stringify(exampleOf(body), null, 2);
  const text = body && element("textarea", { value, spellcheck: false, "aria-label": "Body" });
  const output = element("pre", { role: "status" });
  async function onsubmit(event) {
    event.preventDefault();
    const response = await send(method, `.${address.value}`, text?.value);
    const isJson = response.headers.get("Content-Type") === "application/json" && response.status !== 204;
    const file = response.headers.get("Content-Disposition")?.match(/''(.+)|"(.+)"/);
    if (file) saveAs(file[2] ?? decodeURIComponent(file[1]), await response.blob());
    const answer = isJson ? JSON.stringify(await response.json(), null, 2) : "";
    output.textContent = `${response.status} ${response.statusText}\n${answer}`;
  }
  const consent = writes && element("label.warning", element("input", { type: "checkbox", required: true }), " This is no dry run: it changes the memory, a file or a review. Send it all the same.");
  return element("form.column", { onsubmit }, text, consent, element("div.toolbar", address, element("button.primary", "Send")), output);
}

function operationCard({ method, path, description, parameters = [], requestBody, responses, "x-writes": writes }) {
  const body = jsonSchema(requestBody);
  const given = jsonSchema(responses[200]) ?? {};
  const answer = resolved(given.items ?? given);
  const inAddress = {
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
  return element(
    "details",
    element("summary", element("span.badge", method), element("code", path), element("span.soft", prose(description))),
    parameters.length > 0 && [element("h3", "Parameters"), fieldList(inAddress, true)],
    body && [element("h3", "Body"), fieldList(resolved(body), true)],
    answer.properties && [element("h3", "Answer"), fieldList(answer, false)],
    element("h3", "Try it"),
    trial(method, path, body, writes || !["GET", "POST"].includes(method)),
  );
}

async function start() {
  const description = await (await request("GET", "openapi.json")).blob();
  const { info, paths, components } = JSON.parse(await description.text());
  ({ schemas } = components);
  document.getElementById("about").append(...prose(info.description));
  document.querySelector("a[href='openapi.json']").onclick = (event) => {
    event.preventDefault(); // a link cannot bring the token
    saveAs("openapi.json", description);
  };
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
  for (const [tag, group] of Map.groupBy(operations, ({ tags }) => tags[0])) {
    const cards = element("div.card.rows", group.map(operationCard));
    document.querySelector("main").append(element("section", element("h2", tag), cards));
  }
}

start();
