/**
 * An ObjectTable maps Go's handles to WebGPU objects, and destroys each once nothing refers to it. The garbage
 * collector would free their memory too late: it does not know their size, and a Go program seldom triggers it.
 */
export class ObjectTable {
	/** @type {any[]} The object of each handle. Zero is none. */
	objects = [undefined];
	/** @type {number[]} */
	#freeHandles = [];
	/** @type {Map<object, {count: number, dependencies: object[], isDeferred?: boolean}>} */
	#references = new Map();
	/** @type {Map<object, object[]>} The objects that each live encoder keeps from being destroyed. */
	#deferred = new Map();

	/** @type {(object: object, dependencies?: object[]) => number} Returns a new handle. The object keeps its dependencies alive. */
	add(object, dependencies = []) {
		const handle = this.#freeHandles.pop() ?? this.objects.length;
		this.objects[handle] = object;
		this.retain(object, dependencies);
		if (object instanceof GPUCommandEncoder) this.#deferred.set(object, []);
		return handle;
	}

	/** @param {number} handle */
	remove(handle) {
		const object = this.objects[handle];
		this.objects[handle] = undefined;
		this.#freeHandles.push(handle);
		this.release(object);
	}

	/** @type {(object: object, dependencies?: object[]) => void} */
	retain(object, dependencies = []) {
		const references = this.#references.get(object);
		if (references) references.count++;
		else this.#references.set(object, { count: 1, dependencies });
		for (const dependency of dependencies) this.retain(dependency);
	}

	/** @param {any} object */
	release(object) {
		const references = this.#references.get(object);
		if (!references || --references.count > 0) return;
		this.#references.delete(object);
		for (const dependency of references.dependencies) this.release(dependency);
		const resources = this.#deferred.get(object);
		if (resources) {
			this.#deferred.delete(object);
			for (const resource of resources) this.release(resource);
		} else if (object.destroy && !references.isDeferred && this.#deferred.size > 0) {
			// Any encoder that is live now may have recorded a use, so each keeps the object until it has been submitted.
			this.#references.set(object, { count: this.#deferred.size, dependencies: [], isDeferred: true });
			for (const list of this.#deferred.values()) list.push(object);
		} else {
			object.destroy?.();
		}
	}
}
