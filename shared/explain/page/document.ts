// What the plan's page and the history's have in common.

import { hash } from 'node:crypto';
import { VERSION } from '../../model/version.ts';
import { html, Markup } from './html.ts';
import { SCRIPT } from './script.ts';
import { STYLES } from './styles.ts';

const allowing = (source: string): string => `'sha256-${hash('sha256', source, 'base64')}'`;

/** Nothing loads, and nothing runs but the page's own script. */
const policy = (): string =>
  `default-src 'none'; style-src ${allowing(STYLES)}; script-src ${allowing(SCRIPT)}; base-uri 'none'; form-action 'none'`;

export const figure = (title: string, value: string | number, note: string, tone = ''): Markup =>
  html`<div class="${tone}"><dt>${title}</dt><dd><b>${value}</b><small>${note}</small></dd></div>`;

/** The script shows it, and filters the table that follows it. */
export const filterBar = (label: string, placeholder: string): Markup =>
  html`<p id="tools" hidden><input id="filter" type="search" aria-label="${label}" placeholder="${placeholder}">
    <output id="shown"></output> <button id="all" type="button">Show all</button></p>`;

/** One file that needs no network. */
export const documentOf = (title: string, header: Markup, main: Markup, footer?: string): string =>
  html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy()}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title><style>${new Markup(STYLES)}</style></head>
    <body><header><p class="kicker">${title}</p>${header}</header>
    <main>${main}</main>
    <footer>Made by Davit ${VERSION}, which changed nothing to make it. ${footer}</footer>
    <script>${new Markup(SCRIPT)}</script></body></html>
  `.text;
