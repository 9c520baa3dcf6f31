"use strict";

/**
 * @typedef {{rule: string, level: string, status: string, title: string, places: string[][], more: number,
 *   notes: string[], asset: ?number}} Block
 * @typedef {{name: string, weight: number, dead: number, bytes: number, asset: ?number}} Tile
 */

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * `edges` holds a referrer, a target and a kind for each reference. `states` holds a letter for each asset.
 * @type {{verdict: string, summary: string, isReachSure: boolean, blocks: Block[], blocksLeftOut: number, ids: string[],
 *   bytes: number[], states: string, reachedFrom: (?number)[], kinds: string[][], edges: number[],
 *   reasons: string[], keptBy: (?number)[]}}
 */
const data = JSON.parse(part("data").textContent ?? "");
/** @type {Record<string, string>} */
const STATES = { R: "root", r: "reachable", p: "possibly reachable", u: "unreachable" };
const MOST_ROWS = 200;
const MOST_STEPS = 12;
const MOST_TILES = 60;
const hasSizes = data.bytes.some((bytes) => bytes > 0);

/**
 * Strings become text nodes, so that a name is never markup.
 * @param {string} tag @param {object} properties @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @param {number} asset */
const nameOf = (asset) => data.ids[asset].slice(data.ids[asset].lastIndexOf("/") + 1);

/** @param {number} asset @param {string} [note] */
function link(asset, note) {
  const details = note === undefined ? [] : [element("small", {}, note)];
  return element("a", { href: `#${encodeURIComponent(data.ids[asset])}`, title: data.ids[asset] }, nameOf(asset), ...details);
}

/** @param {string} id @param {string} title @param {[number, string][]} rows */
function showList(id, title, rows) {
  const more = rows.length > MOST_ROWS ? [element("small", {}, `and ${rows.length - MOST_ROWS} more`)] : [];
  const links = rows.slice(0, MOST_ROWS).map(([asset, note]) => link(asset, note));
  part(id).replaceChildren(element("h3", {}, `${title} (${rows.length})`), ...links, ...more);
}

function showFindings() {
  const blocks = data.blocks.map((block, position) => {
    const label = block.status === "new" ? block.level : block.status;
    const lines = block.places.map((place) => element("p", { className: "place" }, place.join("  ")));
    if (block.more) lines.push(element("p", { className: "place" }, `and ${block.more} more`));
    lines.push(...block.notes.map((note) => element("p", {}, note)));
    if (block.asset !== null) lines.push(element("p", {}, "Show ", link(block.asset)));
    const summary = element("summary", {}, element("b", { className: label }, `${label}: ${block.rule} `), block.title);
    return element("details", { open: label === "error" && position < 5 }, summary, ...lines);
  });
  if (data.blocksLeftOut) blocks.push(element("p", {}, `And ${data.blocksLeftOut} more; assetgate check --all lists them.`));
  part("findings").replaceChildren(...(blocks.length ? blocks : ["None."]));
}

/** @param {number} asset */
function showAsset(asset) {
  /** @type {[number, string][][]} */
  const sides = [[], []];
  for (let at = 0; at < data.edges.length; at += 3) {
    for (const side of [0, 1]) {
      if (data.edges[at + 1 - side] !== asset) continue;
      const other = data.edges[at + side];
      sides[side].push([other, `${data.kinds[data.edges[at + 2]].join(", ")}; ${STATES[data.states[other]]}`]);
    }
  }
  showList("referrers", "Used by", sides[0]);
  showList("dependencies", "Uses", sides[1]);
  const chain = [];
  let step = data.reachedFrom[asset];
  for (; step !== null && chain.length < MOST_STEPS * 2; step = data.reachedFrom[step]) chain.unshift(link(step), " \u2192 ");
  if (step !== null) chain.unshift("\u2026 \u2192 ");
  const state = data.states[asset];
  const keptBy = data.keptBy[asset];
  part("focus").replaceChildren(
    element("h3", {}, data.ids[asset]),
    element("p", {}, element("b", { className: state }, STATES[state]), hasSizes ? `, ${size(data.bytes[asset])}` : ""),
    element("p", {}, keptBy === null ? "" : `Kept by ${data.reasons[keptBy]}.`),
    element("p", {}, ...(chain.length ? ["Needed through: ", ...chain, nameOf(asset)] : [])),
  );
}

/** @type {string[] | undefined} */
let lowerIds;

/** @param {string} query */
function search(query) {
  const words = query.toLowerCase().replaceAll("\\", "/").split(/\s+/).filter(Boolean);
  if (!words.length) return part("results").replaceChildren();
  lowerIds ??= data.ids.map((id) => id.toLowerCase());
  /** @type {[number, string][]} */
  const rows = [];
  lowerIds.forEach((id, asset) => words.every((word) => id.includes(word)) && rows.push([asset, data.ids[asset]]));
  showList("results", "Matches", rows);
}

/** The subfolders and assets in a folder, heaviest first. @param {string} folder */
function tilesOf(folder) {
  /** @type {Map<string, Tile>} */
  const tiles = new Map();
  data.ids.forEach((id, asset) => {
    if (!id.startsWith(folder)) return;
    const slash = id.indexOf("/", folder.length);
    const name = id.slice(folder.length, slash < 0 ? undefined : slash + 1);
    const tile = tiles.get(name) ?? { name, weight: 0, dead: 0, bytes: 0, asset: slash < 0 ? asset : null };
    const weight = hasSizes ? Math.max(data.bytes[asset], 1) : 1;
    tile.weight += weight;
    tile.bytes += data.bytes[asset];
    tile.dead += data.states[asset] === "u" ? weight : 0;
    tiles.set(name, tile);
  });
  return [...tiles.values()].sort((left, right) => right.weight - left.weight);
}

/** @param {Tile[]} tiles */
const weightOf = (tiles) => tiles.reduce((sum, tile) => sum + tile.weight, 0);

/**
 * Halves the tiles by weight, and the box along its longer side.
 * @param {Tile[]} tiles @param {number[]} box Left, top, width and height, in percent. @param {string} folder
 * @returns {HTMLElement[]}
 */
function layOut(tiles, [left, top, width, height], folder) {
  if (tiles.length === 1) {
    const [{ name, weight, dead, bytes, asset }] = tiles;
    const share = Math.round((100 * dead) / weight);
    const note = [hasSizes ? size(bytes) : "", dead ? `${share}% unreachable` : ""].filter(Boolean).join(", ");
    const onclick = () => (asset === null ? showFolder(folder + name, true) : (location.hash = encodeURIComponent(data.ids[asset])));
    const button = element("button", { title: `${name} ${note}`, onclick }, ...(width > 5 && height > 8 ? [name, element("small", {}, note)] : []));
    button.style.cssText = `left:${left}%;top:${top}%;width:${width}%;height:${height}%;` +
      `background:linear-gradient(to top,var(--dead) ${share}%,var(--live) ${share}%)`;
    return [button];
  }
  let cut = 1;
  while (cut < tiles.length - 1 && weightOf(tiles.slice(0, cut + 1)) <= weightOf(tiles) / 2) cut += 1;
  const share = weightOf(tiles.slice(0, cut)) / weightOf(tiles);
  // The map is about three times as wide as it is high.
  const boxes = width * 3 > height
    ? [[left, top, width * share, height], [left + width * share, top, width * (1 - share), height]]
    : [[left, top, width, height * share], [left, top + height * share, width, height * (1 - share)]];
  return [...layOut(tiles.slice(0, cut), boxes[0], folder), ...layOut(tiles.slice(cut), boxes[1], folder)];
}

/** @param {string} folder @param {boolean} takesFocus */
function showFolder(folder, takesFocus) {
  const tiles = tilesOf(folder);
  // The page opens inside a folder that holds nearly everything.
  const isNearlyAll = tiles[0]?.asset === null && tiles[0].weight > 0.9 * weightOf(tiles);
  if (isNearlyAll && !takesFocus) return showFolder(folder + tiles[0].name, false);
  part("map").replaceChildren(...(tiles.length ? layOut(tiles.slice(0, MOST_TILES), [0, 0, 100, 100], folder) : []));
  const names = ["", ...folder.split(/(?<=\/)/).filter(Boolean)];
  const trail = names.map((name, depth) =>
    element("button", { onclick: () => showFolder(names.slice(0, depth + 1).join(""), true) }, name || "All /"));
  part("trail").replaceChildren(...trail);
  part("legend").textContent = [
    hasSizes ? "Area is size." : "These assets own no files, so area is their number.",
    "Orange is the share that is unused.",
    data.isReachSure ? "" : "Some of that may be in use, because not every file could be read.",
    tiles.length > MOST_TILES ? `The ${tiles.length - MOST_TILES} smallest entries are left out.` : "",
  ].join(" ");
  if (takesFocus) trail[trail.length - 1].focus();
}

function assetInAddress() {
  return data.ids.indexOf(new URLSearchParams(`id=${location.hash.slice(1)}`).get("id") ?? "");
}

addEventListener("hashchange", () => {
  if (assetInAddress() < 0) return;
  showAsset(assetInAddress());
  search("");
  part("focus").focus();
});
addEventListener("keydown", (event) => {
  const active = document.activeElement;
  const isSearching = active === part("search");
  /** @type {Record<string, Element | null | undefined>} */
  const targets = {
    "/": isSearching ? null : part("search"),
    ArrowDown: isSearching ? part("results").querySelector("a") : active?.closest(".list a")?.nextElementSibling,
    ArrowUp: active?.closest(".list a")?.previousElementSibling,
  };
  if (isSearching && event.key === "Enter") part("results").querySelector("a")?.click();
  const target = targets[event.key];
  if (target instanceof HTMLElement) {
    event.preventDefault();
    target.focus();
  }
});
part("search").addEventListener("input", (event) => search(/** @type {HTMLInputElement} */ (event.target).value));

Object.assign(part("verdict"), { textContent: data.verdict, className: data.verdict });
part("summary").textContent = data.summary;
showFindings();
const opening = [assetInAddress(), data.blocks[0]?.asset ?? -1, data.states.indexOf("R"), 0].find((asset) => asset >= 0);
if (data.ids.length) showAsset(opening ?? 0);
showFolder("", false);
