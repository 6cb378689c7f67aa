package components

// An Optional is a value that replaces a default. The zero Optional is unset, so a component left zero keeps its
// defaults, while a value of zero that has been set means zero. Create one with [Some] or [Float].
type Optional[T any] struct {
	// Value is ignored unless Valid is true.
	Value T
	Valid bool
}

// Some returns an Optional that is set to value.
func Some[T any](value T) Optional[T] { return Optional[T]{value, true} }

// Float is [Some] for a float32, which an untyped constant would not select.
func Float(value float32) Optional[float32] { return Some(value) }

// Or returns the value, or fallback if it is unset.
func (o Optional[T]) Or(fallback T) T {
	if o.Valid {
		return o.Value
	}
	return fallback
}
