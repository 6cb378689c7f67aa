// Package revision counts the process's changes to shared assets, so that a frame in which none changed need not look at any.
package revision
