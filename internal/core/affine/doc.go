// Package affine splits a matrix into a translation, a rotation and a scale.
package affine
