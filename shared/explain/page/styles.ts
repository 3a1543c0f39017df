export const STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #11151b);
  --panel: light-dark(#fff, #1a2029);
  --line: light-dark(#e0e4ea, #2c3542);
  --ink: light-dark(#18212e, #e4e9f0);
  --quiet: light-dark(#5b6778, #98a4b5);
  --accent: light-dark(#1d5fc4, #78aefa);
  --tone: var(--quiet);
  print-color-adjust: exact;
}
.good { --tone: light-dark(#14764a, #56cf96); }
.warning { --tone: light-dark(#9c5c00, #f0b24e); }
.bad { --tone: light-dark(#bd2a31, #fb8589); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { max-width: 74rem; margin: auto; padding: 1.75rem 1.5rem 3rem; background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: .2rem 0; font-size: 1.6rem; line-height: 1.25; }
h2 { margin: 1.6rem 0 .6rem; font-size: 1.05rem; }
h3 { margin: 0; font-size: .92rem; }
p { margin: .2rem 0; }
small { display: block; font-weight: 400; }
small, dt, thead, summary, output, footer, .legend, .names, .kicker { color: var(--quiet); }
header p:is(.warning, .bad) { color: var(--tone); font-weight: 600; }
footer { margin-top: 2rem; }
summary, button, .tile[data-node] { cursor: pointer; }

article, .panel, dl div { border: 1px solid var(--line); border-radius: 8px; background: var(--panel); }
article { margin-bottom: .5rem; padding: .65rem .9rem; }
article:is(.good, .warning, .bad) { box-shadow: inset 3px 0 var(--tone); }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: .75rem; margin: 1.1rem 0 0; }
dl div { padding: .65rem .9rem; }
dd { margin: 0; }
dd b { font-size: 1.5rem; line-height: 1.3; }
dl :is(.good, .warning) small { color: var(--tone); }

.panel { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .45rem .9rem; text-align: left; vertical-align: top; }
thead th { font-size: .78rem; white-space: nowrap; }
tbody tr { border-top: 1px solid var(--line); }
tbody th { min-width: 11rem; }
.figure { text-align: right; }
.figure, .full { font-variant-numeric: tabular-nums; white-space: nowrap; }
.wide { width: 55%; min-width: 18rem; }
td p { margin: 0 0 .15rem; }
progress { width: 5.5rem; height: .5rem; border: 0; border-radius: 4px; background: var(--line); vertical-align: .05rem; overflow: hidden; appearance: none; }
.wide progress { width: 100%; }
::-webkit-progress-bar { background: none; }
::-webkit-progress-value { background: var(--accent); }
::-moz-progress-bar { background: var(--accent); }

.code { padding: .05rem .4rem; border: 0; border-radius: 4px; background: color-mix(in srgb, var(--tone) 12%, transparent); color: var(--tone); font: 600 .76rem/1.5 ui-monospace, monospace; white-space: nowrap; }
.names { font: .8rem/1.7 ui-monospace, monospace; }
.miss { padding-left: .75rem; border-left: 2px solid var(--line); }
.until { color: var(--quiet); white-space: nowrap; }
.fix { display: block; color: var(--accent); }
.fix::before { content: "Fix: "; font-weight: 600; }

.tiles { display: flex; flex-wrap: wrap; gap: 3px; padding-top: .25rem; }
.tile { display: inline-block; width: 13px; height: 13px; border-radius: 3px; background: color-mix(in srgb, var(--accent) var(--fill), var(--panel)); vertical-align: -2px; }
.tile:is(.warning, .bad) { box-shadow: inset 0 0 0 2px var(--tone); }
.shade-0 { --fill: 14%; }
.shade-1 { --fill: 32%; }
.shade-2 { --fill: 52%; }
.shade-3 { --fill: 75%; }
.shade-4 { --fill: 100%; }
.legend { margin-top: .4rem; font-size: .8rem; text-align: right; }
.legend .tile { margin: 0 1px; }
.legend :is(.warning, .bad) { margin-left: 1rem; }

#tools { display: flex; gap: .75rem; align-items: center; margin-bottom: .6rem; white-space: nowrap; }
#filter, #all { padding: .4rem .7rem; border: 1px solid var(--line); border-radius: 6px; background: var(--panel); color: inherit; font: inherit; }
#filter { width: 24rem; min-width: 0; }

.charts { padding: .4rem .9rem .5rem; overflow: visible; }
.charts h3 { display: flex; flex-wrap: wrap; justify-content: space-between; margin-top: .55rem; }
.charts h3 small { display: inline; font-size: .8rem; }
.charts svg { display: block; overflow: visible; }
.charts text { fill: var(--quiet); font-size: 11px; }
.charts line { stroke: var(--line); }
.area { fill: color-mix(in srgb, var(--accent) 16%, transparent); }
.outline { fill: none; stroke: var(--accent); stroke-width: 1.5; vector-effect: non-scaling-stroke; }
.gap { fill: color-mix(in srgb, var(--quiet) 20%, transparent); }
.probe { fill: transparent; }
.probe:hover { fill: color-mix(in srgb, var(--ink) 14%, transparent); }
.charts a rect { fill: var(--tone); stroke: transparent; stroke-width: 3; }
.charts a:is(:hover, :focus) rect { stroke: var(--tone); }
.up { --tone: var(--accent); }
.when { font-variant-numeric: tabular-nums; white-space: nowrap; }
#entries .wide { width: 62%; }
tr:target { background: color-mix(in srgb, var(--accent) 9%, transparent); }
tr[id] { scroll-margin-top: 6rem; }
@media (scripting: enabled) {
  #entries #tools[hidden] + .panel tr:nth-child(n + 51) { display: none; }
}
@media (max-width: 44rem) {
  body { padding-inline: .75rem; }
  .charts .minor, #entries thead { display: none; }
  dd b { font-size: 1.2rem; }
  #tools { flex-wrap: wrap; }
  #entries :is(table, tbody, tr, th, td, td.wide) { display: block; width: auto; min-width: 0; }
  #entries tr { padding: .45rem 0; }
  #entries :is(th, td) { padding-block: 0; }
  #entries small { display: inline; margin-left: .5rem; }
}
`;
