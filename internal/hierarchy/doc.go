// Package hierarchy orders the instances that have a Parent, and has each one that needs it evaluated after its parent.
package hierarchy
