package ecs

import (
	"fmt"
	"reflect"
)

// AddResource sets the world's resource of type T. It panics if there is one already.
func AddResource[T any](w *World, value *T) {
	key := reflect.TypeFor[T]()
	if GetResource[T](w) != nil {
		panic(fmt.Sprintf("ecs: the world has a %v resource already: change it through GetResource, or call RemoveResource first", key))
	}
	w.resources[key] = value
}

// GetResource returns the world's resource of type T, or nil. Resources never move, so the pointer may be kept.
func GetResource[T any](w *World) *T {
	value, _ := w.resources[reflect.TypeFor[T]()].(*T)
	return value
}

// RemoveResource removes the world's resource of type T, if it has one.
func RemoveResource[T any](w *World) { delete(w.resources, reflect.TypeFor[T]()) }
