// The part of Node's fs module that Go's package os needs to read files, over HTTP.

/**
 * @typedef {(error: Error | null, result?: unknown) => void} Callback
 * @typedef {{size: number, isDirectory: boolean}} Status
 */

/** @type {(code: string) => Error} */
const createError = (code) => Object.assign(new Error(code), { code });

/** Returns a path without empty, . or .. elements, and so within the base directory. @param {string} path */
function normalizePath(path) {
	/** @type {string[]} */
	const elements = [];
	for (const element of path.split("/")) {
		if (element === "..") elements.pop();
		else if (element !== "" && element !== ".") elements.push(element);
	}
	return elements.join("/");
}

/** @param {Status} status */
export const toStats = ({ size, isDirectory }) => ({
	dev: 0, ino: 0, nlink: 1, uid: 0, gid: 0, rdev: 0, blksize: 4096, blocks: 0, atimeMs: 0, mtimeMs: 0, ctimeMs: 0,
	size, mode: isDirectory ? 0o40555 : 0o100444, isDirectory: () => isDirectory,
});

/** Gives async methods the callback that Go passes last. @param {Record<string, (...args: any[]) => Promise<unknown>>} methods */
export const addCallbacks = (methods) =>
	Object.fromEntries(
		Object.entries(methods).map(([name, method]) => [
			name,
			(/** @type {any[]} */ ...args) => {
				/** @type {Callback} */
				const callback = args.pop();
				// Go panics on an error without a code, such as a network failure.
				method(...args).then((result) => callback(null, result), (error) => callback(typeof error.code === "string" ? error : createError("EIO")));
			},
		]),
	);

/** Returns a read-only file system whose root is baseURL. Directories are known from the files.json there. @param {URL} baseURL */
export function createHTTPFileSystem(baseURL) {
	/** @type {Map<number, Status & {bytes: Uint8Array, offset: number}>} */
	const openFiles = new Map();
	let lastDescriptor = 2;
	/** @type {Promise<Map<string, number>> | undefined} */
	let sizes;

	/** @type {(path: string) => Promise<Response>} */
	async function fetchFile(path) {
		const response = await fetch(new URL(normalizePath(path).split("/").map(encodeURIComponent).join("/"), baseURL));
		if (!response.ok) throw createError({ 401: "EACCES", 403: "EACCES", 404: "ENOENT", 410: "ENOENT" }[response.status] ?? "EIO");
		return response;
	}

	const getSizes = () =>
		(sizes ??= fetchFile("files.json").then((response) => response.json()).then((json) => new Map(Object.entries(json)), () => new Map()));

	/** Returns the names in a directory, or undefined if path is not one. @param {string} path */
	async function listDirectory(path) {
		const prefix = normalizePath(path).replace(/.$/, "$&/");
		const names = [...(await getSizes()).keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length).split("/")[0]);
		return names.length > 0 || prefix === "" ? [...new Set(names)] : undefined;
	}

	/** @param {number} descriptor */
	function getFile(descriptor) {
		const file = openFiles.get(descriptor);
		if (!file) throw createError("EBADF");
		return file;
	}

	/** @param {string} path */
	async function stat(path) {
		if (await listDirectory(path)) return toStats({ size: 0, isDirectory: true });
		const size = (await getSizes()).get(normalizePath(path)) ?? (await (await fetchFile(path)).arrayBuffer()).byteLength;
		return toStats({ size, isDirectory: false });
	}

	return addCallbacks({
		async open(path, flags) {
			if (flags !== 0) throw createError("EROFS");
			const isDirectory = (await listDirectory(path)) !== undefined;
			const bytes = new Uint8Array(isDirectory ? new ArrayBuffer() : await (await fetchFile(path)).arrayBuffer());
			openFiles.set(++lastDescriptor, { bytes, offset: 0, size: bytes.length, isDirectory });
			return lastDescriptor;
		},
		async read(descriptor, buffer, _start, length, position) {
			const file = getFile(descriptor);
			if (file.isDirectory) throw createError("EISDIR");
			const bytes = file.bytes.subarray(position ?? file.offset).subarray(0, length);
			if (position === null) file.offset += bytes.length;
			buffer.set(bytes);
			return bytes.length;
		},
		close: async (descriptor) => openFiles.delete(descriptor),
		fstat: async (descriptor) => toStats(getFile(descriptor)),
		stat,
		lstat: stat,
		readdir: listDirectory,
	});
}
