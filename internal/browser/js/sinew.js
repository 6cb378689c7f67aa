// Runs a Sinew game that was compiled to WebAssembly.
import "./wasm_exec.js";
import { createHTTPFileSystem } from "./files.js";
import { createGPU } from "./gpu.js";
import { createWindow, waitForTask } from "./window.js";

export { requestAdapter } from "./gpu.js";

/**
 * @typedef {object} Options
 * @property {HTMLCanvasElement} [canvas] What window.Open opens.
 * @property {string | URL} [url] The program, by default game.wasm beside this file's directory. Its files are read from beside it.
 * @property {string[]} [args] os.Args[1:].
 * @property {Record<string, string>} [env]
 * @property {AbortSignal} [signal] Makes Window.Next return false, as closing a window does.
 * @property {(loadedBytes: number) => void} [onProgress] Counts bytes after decompression.
 * @property {() => void} [onStart] Called once the program has been compiled.
 * @property {(title: string) => void} [onTitle]
 * @property {(text: string, descriptor: number) => void} [onOutput] Receives standard output (1) and error (2) in place of the console.
 * @property {Record<string, Function>} [fileSystem] Methods of Node's fs module, in place of reading over HTTP.
 */

/** The Go class and the stubs of Node's modules that wasm_exec.js defines. @type {any} */
const globals = globalThis;
const stubFileSystem = globals.fs;
const maxErrorLength = 16384;

/** Memory is a view of Go's linear memory, which remains valid when that grows. */
export class Memory {
	/** @type {WebAssembly.Memory} */
	wasm = new WebAssembly.Memory({ initial: 0 });
	#bytes = new Uint8Array();
	#view = new DataView(this.#bytes.buffer);
	#decoder = new TextDecoder();

	get bytes() {
		if (this.#bytes.length === 0) this.#update(); // Growing detaches the old buffer.
		return this.#bytes;
	}

	get view() {
		if (this.#bytes.length === 0) this.#update();
		return this.#view;
	}

	#update() {
		this.#bytes = new Uint8Array(this.wasm.buffer);
		this.#view = new DataView(this.wasm.buffer);
	}

	/** @param {number} address @param {number} length */
	getBytes(address, length) {
		return this.bytes.subarray(address, address + length);
	}

	/** @param {number} address @param {number} length */
	getString(address, length) {
		return this.#decoder.decode(this.getBytes(address, length));
	}
}

/** @param {URL} url @param {Options} options */
async function downloadModule(url, { onProgress, signal }) {
	const response = await fetch(url, { signal });
	if (!response.ok) throw new Error(`Downloading ${url} failed with HTTP status ${response.status}.`);
	const reportProgress = async (reader = response.clone().body?.getReader()) => {
		for (let loadedBytes = 0, chunk; (chunk = (await reader?.read())?.value); ) onProgress?.((loadedBytes += chunk.length));
	};
	const progress = onProgress && reportProgress();
	// Only the original response gets the browser's code cache, but not every host gives it the type that compiling needs.
	const headers = { "Content-Type": "application/wasm" };
	const isTyped = response.headers.get("Content-Type") === headers["Content-Type"];
	const [module] = await Promise.all([WebAssembly.compileStreaming(isTyped ? response : new Response(response.body, { headers })), progress]);
	return module;
}

/** Returns an onOutput that logs whole lines. */
function createConsoleWriter() {
	let pending = "";
	return (/** @type {string} */ text) => {
		const lines = (pending + text).split("\n");
		pending = lines.pop() ?? "";
		if (lines.length > 0) console.log(lines.join("\n"));
	};
}

/**
 * Downloads and runs a game. The promise resolves when main returns. After a panic or a non-zero exit status it rejects with an
 * error whose message is the end of standard error, and whose exitCode is the status.
 * @param {Options} options
 * @returns {Promise<void>}
 */
export async function run(options) {
	const url = options.url ? new URL(options.url, document.baseURI) : new URL("../game.wasm", import.meta.url);
	const module = await downloadModule(url, options);
	const memory = new Memory();
	const [gpu, window] = [createGPU(memory, options.canvas), createWindow(memory, options)];
	const go = Object.assign(new globals.Go(), { argv: ["game", ...(options.args ?? [])], env: options.env ?? {} });

	const onOutput = options.onOutput ?? createConsoleWriter();
	const decoder = new TextDecoder();
	let errorOutput = "";
	/** @type {(descriptor: number, bytes: Uint8Array) => number} */
	const writeOutput = (descriptor, bytes) => {
		const text = decoder.decode(bytes, { stream: true });
		if (descriptor === 2) errorOutput = (errorOutput + text).slice(-maxErrorLength);
		onOutput(text, descriptor);
		return bytes.length;
	};
	go.importObject.gojs["runtime.wasmWrite"] = (/** @type {number} */ stackPointer) => {
		const [descriptor, address, length] = [8, 16, 24].map((offset) => memory.view.getUint32((stackPointer >>> 0) + offset, true));
		writeOutput(descriptor, memory.getBytes(address, length));
	};

	const instance = await WebAssembly.instantiate(module, {
		...go.importObject,
		// The imports take only numbers, so the object for syscall/js is passed in a global variable.
		sinew: { exportHost: () => void (globals.sinewHost = { gpu: gpu.methods, window: window.methods, waitForTask }) },
		"sinew.gpu": gpu.imports,
		"sinew.window": window.imports,
	});
	memory.wasm = /** @type {WebAssembly.Memory} */ (instance.exports.mem);

	// Go reads these globals as it starts, so each program on a page has its own.
	const files = options.fileSystem ?? createHTTPFileSystem(url);
	globals.process = { ...globals.process, cwd: () => options.env?.PWD ?? "/" };
	globals.fs = {
		...stubFileSystem,
		...files,
		constants: { O_WRONLY: 0x1, O_RDWR: 0x2, O_CREAT: 0x40, O_EXCL: 0x80, O_TRUNC: 0x200, O_APPEND: 0x400, O_DIRECTORY: 0 },
		/** @type {(descriptor: number, bytes: Uint8Array, ...rest: any[]) => void} */
		write: (descriptor, bytes, ...rest) =>
			descriptor <= 2 ? rest.at(-1)(null, writeOutput(descriptor, bytes)) : (files.write ?? stubFileSystem.write)(descriptor, bytes, ...rest),
	};

	options.onStart?.();
	try {
		await new Promise((resolve, reject) => {
			const resume = go._resume.bind(go);
			go.exit = (/** @type {number} */ exitCode) =>
				exitCode === 0 ? resolve(undefined) : reject(Object.assign(new Error(errorOutput.trim() || `The exit status is ${exitCode}.`), { exitCode }));
			// A trap, such as a stack overflow, surfaces in whichever event resumed Go. Events may also outlive the program.
			go._resume = () => {
				try {
					if (!go.exited) resume();
				} catch (error) {
					go.exited = true;
					reject(error);
				}
				if (go.exited) go._scheduledTimeouts.clear();
			};
			go.run(instance).catch(reject);
		});
	} finally {
		window.close();
		gpu.close();
	}
}
