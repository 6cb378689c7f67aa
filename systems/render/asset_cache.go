package render

import (
	"runtime"
	"sync/atomic"
	"unsafe"
	"weak"
)

// An assetCache contains the GPU's copy of each asset for as long as the asset lives. A copy must not point to its asset.
type assetCache[K any, V interface{ release() }] struct {
	// An address is a much quicker key than a weak pointer, and no more keeps the asset alive.
	entries map[uintptr]*cacheEntry[K, V]
	// collected is set, on another goroutine, when some asset has been collected.
	collected *atomic.Bool
}

type cacheEntry[K, V any] struct {
	asset       weak.Pointer[K]
	copy        V
	cleanup     runtime.Cleanup
	isCollected *atomic.Bool
}

// find changes nothing, so it is safe for concurrent use.
func (c *assetCache[K, V]) find(asset *K) (found V, ok bool) {
	if e := c.entries[uintptr(unsafe.Pointer(asset))]; e != nil && e.asset.Value() == asset {
		return e.copy, true
	}
	return found, false
}

func (c *assetCache[K, V]) add(asset *K, value V) {
	address := uintptr(unsafe.Pointer(asset))
	if c.entries[address] != nil { // of a collected asset that was there before
		c.remove(address)
	}
	if c.entries == nil {
		c.entries, c.collected = map[uintptr]*cacheEntry[K, V]{}, new(atomic.Bool)
	}
	e := &cacheEntry[K, V]{asset: weak.Make(asset), copy: value, isCollected: new(atomic.Bool)}
	e.cleanup = runtime.AddCleanup(asset, func(flags [2]*atomic.Bool) {
		flags[0].Store(true)
		flags[1].Store(true)
	}, [2]*atomic.Bool{e.isCollected, c.collected})
	c.entries[address] = e
}

func (c *assetCache[K, V]) remove(address uintptr) {
	e := c.entries[address]
	e.cleanup.Stop()
	e.copy.release()
	delete(c.entries, address)
}

// removeAsset releases the copy of asset, and reports whether there was one.
func (c *assetCache[K, V]) removeAsset(asset *K) bool {
	_, found := c.find(asset)
	if found {
		c.remove(uintptr(unsafe.Pointer(asset)))
	}
	return found
}

// assets yields the live assets that have a copy.
func (c *assetCache[K, V]) assets(yield func(*K) bool) {
	for _, e := range c.entries {
		if asset := e.asset.Value(); asset != nil && !yield(asset) {
			return
		}
	}
}

func (c *assetCache[K, V]) releaseCollected() {
	if c.collected == nil || !c.collected.Swap(false) {
		return
	}
	for address, e := range c.entries {
		if e.isCollected.Load() {
			c.remove(address)
		}
	}
}

func (c *assetCache[K, V]) release() {
	for address := range c.entries {
		c.remove(address)
	}
}
