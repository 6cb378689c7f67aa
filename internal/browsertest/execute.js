// The page of Execute. Its file system forwards each call to file_service.go.
import { addCallbacks, toStats } from "sinew/files.js";
import { run } from "sinew/sinew.js";

/** @type {(method: string, request: object) => Promise<any>} */
async function callService(method, request) {
	const response = await (await fetch("fs", { method: "POST", body: JSON.stringify({ method, ...request }) })).json();
	if (response.code) throw Object.assign(new Error(response.code), { code: response.code });
	return response.result;
}

const fileSystem = addCallbacks({
	open: (path, flags) => callService("open", { path, flags }),
	close: (descriptor) => callService("close", { descriptor }),
	async read(descriptor, buffer, _start, length, position) {
		return buffer.setFromBase64(await callService("read", { descriptor, length, position })).written;
	},
	write: (descriptor, buffer, _start, _length, position) => callService("write", { descriptor, data: buffer.toBase64(), position }),
	fstat: (descriptor) => callService("fstat", { descriptor }).then(toStats),
	stat: (path) => callService("stat", { path }).then(toStats),
	lstat: (path) => callService("lstat", { path }).then(toStats),
	readdir: (path) => callService("readdir", { path }),
	mkdir: (path) => callService("mkdir", { path }),
	unlink: (path) => callService("remove", { path }),
	rmdir: (path) => callService("remove", { path }),
});

/** Resolves to the exit status. @param {{args: string[], env: Record<string, string>}} options */
export const execute = (options) =>
	run({ ...options, canvas: document.querySelector("canvas") ?? undefined, fileSystem, onOutput: (text) => Reflect.get(globalThis, "writeOutput")(text) }).then(
		() => 0,
		(error) => error.exitCode ?? Promise.reject(error),
	);
