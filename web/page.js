// The controls, and the address. A link may come from anyone, so its words are only ever set as text.

import load, { Show } from './noisedrift.js';
import { Player } from './player.js';

const IDLE_MS = 6000;
const TICK_MS = 500;
/** The address follows the time at every so many ticks: browsers limit how often it may change. */
const TICKS_AN_ADDRESS = 10;

const [notice, words, consent, scene, palette, pause, copy, verdict] =
  ['notice', 'words', 'consent', 'scene', 'palette', 'pause', 'copy', 'verdict'].map((id) => document.getElementById(id));
const backends = [...document.querySelectorAll('#backends button')];

await load().catch((error) => {
  words.textContent = `This browser cannot run the page, which needs WebAssembly with SIMD: ${error.message}`;
  throw error;
});
const player = new Player(document.querySelector('canvas'));
/** @type {Show | undefined} As its link or the picker has it. */
let chosen;
/** What was wrong with the last link, or what it waits for. */
let problem = '';
let lastUse = performance.now();

/** @param {string} fragment */
function open(fragment) {
  chosen?.free();
  [chosen, problem] = [undefined, ''];
  try {
    chosen = new Show(fragment);
  } catch (error) {
    problem = `This link cannot be shown: ${error.message}`;
    chosen = new Show('');
  }
  const names = Show.names();
  scene.replaceChildren(...[...new Set([...names, chosen.name()])].map((name) => new Option(name)));
  scene.options[names.length]?.setAttribute('disabled', '');
  [scene.value, scene.title, player.seconds] = [chosen.name(), chosen.description(), 0];
  consent.hidden = !chosen.has_own_look();
  if (!consent.hidden) problem = 'This link brings a look of its own: a program for your GPU, which could make this page slow.';
  play();
}

function play() {
  player.play(consent.hidden ? (palette.value ? chosen.with_palette(palette.value) : new Show(chosen.fragment(0))) : undefined);
  show();
}

/** A link that is waiting, or broken, stays in the address. */
function remember() {
  if (!problem) history.replaceState(null, '', `#${player.fragment()}`);
}

/**
 * @param {number} value
 * @returns {string}
 */
function rounded(value) {
  return value.toLocaleString('en', { maximumSignificantDigits: value < 100 ? 2 : 3 });
}

/**
 * @param {string[]} pair Two back ends.
 * @returns {string} Nothing until both have been timed.
 */
function claim(...pair) {
  const [[faster, less], [slower, more]] = pair.map((name) => [name, player.time(name)]).sort(([, one], [, other]) => one - other);
  return less && more ? `${faster} is ${rounded(more / less)} times as fast as ${slower}. ` : '';
}

/** @returns {string} */
function comparison() {
  const claims = claim('wgpu', 'cpu') + claim('cpu', 'reference');
  return claims ? `${claims}The CPU uses one thread.` : `Try ${player.whyPlain ? 'cpu and reference' : 'wgpu, cpu and reference'} to see how long each takes over the same noise on this device.`;
}

/**
 * @param {Element} element
 * @param {string} text A screen reader says it again whenever it is set.
 */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function show() {
  write(words, problem || (player.whyPlain && `Showing the plain look, from the CPU: ${player.whyPlain}.`));
  notice.hidden = !words.textContent;
  write(pause, player.isPaused ? 'Play' : 'Pause');
  for (const button of backends) {
    const ms = player.time(button.value);
    button.setAttribute('aria-pressed', String(button.value === player.backend));
    button.disabled = button.value === 'wgpu' && Boolean(player.whyPlain);
    write(button.lastChild, button.value === 'auto' ? `${Math.round(100 * player.scale())}% sharp` : ms === undefined ? '' : `${rounded(ms)} ms`);
  }
  write(verdict, comparison());
  document.body.dataset.frames = String(player.frames);
  document.body.classList.toggle('idle', !problem && player.backend === 'auto' && performance.now() - lastUse > IDLE_MS);
}

palette.replaceChildren(new Option('colours', ''), ...Show.palettes().map((name) => new Option(name)));
scene.onchange = () => {
  open(scene.value);
  remember();
};
palette.onchange = () => {
  problem = consent.hidden ? '' : problem;
  play();
  remember();
};
consent.onclick = () => {
  [consent.hidden, problem] = [true, ''];
  play();
};
pause.onclick = () => {
  player.pause(!player.isPaused);
  remember();
};
copy.onclick = async () => {
  remember();
  // Where there is no clipboard, the address bar has it.
  const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  write(copy, isCopied ? 'Copied' : 'In the address');
  setTimeout(() => write(copy, 'Link'), 2000);
};
for (const button of backends) button.onclick = () => player.use(button.value);
onhashchange = () => {
  palette.value = '';
  open(location.hash.slice(1));
};
for (const kind of ['pointermove', 'click', 'keydown']) {
  addEventListener(kind, () => {
    lastUse = performance.now();
    show();
  });
}
const stillness = matchMedia('(prefers-reduced-motion)');
stillness.onchange = () => player.pause(stillness.matches);

player.pause(stillness.matches);
open(location.hash.slice(1));
let ticks = 0;
setInterval(() => {
  if (document.hidden) return;
  show();
  if (++ticks % TICKS_AN_ADDRESS === 0 && !player.isPaused) remember();
}, TICK_MS);
player.run((cause) => (problem = `This scene cannot be shown: ${cause}`));
