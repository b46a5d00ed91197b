// The two documents that are served: the shell that the page's script fills, and a refusal for a browser.
import { hostname } from "node:os";
import { html } from "hono/html";

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Crect width='16' height='16' rx='4' fill='%231f6feb'/%3E%3Cpath d='M4 5l3 3-3 3M9 11h3' fill='none' stroke='white' stroke-width='1.6'/%3E%3C/svg%3E";

const document = (head: unknown, body: unknown) =>
  html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <link rel="icon" href="${ICON}" />
        ${head}
      </head>
      <body>
        ${body}
      </body>
    </html>`;

export const shell = (selfId: string, csrfToken = "") =>
  document(
    html`<title>ctl · ${hostname()}</title>
      <meta name="csrf-token" content="${csrfToken}" />
      <link rel="stylesheet" href="dashboard.css" />
      <script type="module" src="dashboard.js"></script>`,
    html`<div id="page" data-machine="${hostname()}" data-self="${selfId}"></div>
      <noscript>This page needs JavaScript.</noscript>`,
  );

/** It has no style sheet, as that too is only for those who are signed in. */
export const notice = (message: string) =>
  document(
    html`<title>ctl</title>`,
    html`<h1>ctl</h1>
      <p>${message.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part))}</p>`,
  );
