// The script of the index.html that sinew web writes.
import { requestAdapter, run } from "./sinew.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const progress = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));
const status = /** @type {HTMLElement} */ (document.querySelector("#status"));

/** @type {(heading: string, details: string) => void} */
function showMessage(heading, details) {
	status.replaceChildren(Object.assign(document.createElement("h1"), { textContent: heading }), Object.assign(document.createElement("pre"), { textContent: details }));
	[status.hidden, canvas.hidden] = [false, true];
}

let failureHeading = "This game needs WebGPU";
try {
	await requestAdapter();
	failureHeading = "The game could not be loaded";
	await run({
		canvas,
		onProgress: (loadedBytes) => (progress.value = loadedBytes),
		onStart() {
			[status.hidden, failureHeading] = [true, "The game stopped with an error"];
		},
		onTitle: (title) => (document.title = title),
	});
	showMessage("The game has ended", "Reload the page to play again.");
} catch (error) {
	showMessage(failureHeading, error instanceof Error ? error.message : String(error));
}
