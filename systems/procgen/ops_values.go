package procgen

import (
	"errors"
	"fmt"
	"math"
	"sort"
)

func planColumn(n *node, a arguments) error {
	n.column = getArgument[string](a, "name")
	return n.requireColumn(n.column)
}

func planClock(n *node, a arguments) error {
	scale, offset, err := broadcastInputs(a, "scale", "offset")
	n.value = newCurveValue(len(scale), true, func(time float64) (value valueComponents) {
		for k := range scale {
			value[k] = offset[k] + scale[k]*time
		}
		return value
	})
	return err
}

type keyframes struct {
	times, values  []float64
	componentCount int
	interpolation  string
	loop           bool
}

func planKeyframes(n *node, a arguments) error {
	values := getArgument[*numericArray](a, "values")
	k := keyframes{getArgument[*numericArray](a, "times").toFloats(), values.toFloats(), 0, getArgument[string](a, "interpolation"), getArgument[bool](a, "loop")}
	if len(k.times) == 0 {
		return errors.New(`input "times" is empty, expected at least one key`)
	}
	k.componentCount = len(k.values) / len(k.times)
	if values.rowCount != len(k.times) || k.componentCount < 1 || k.componentCount > 4 {
		return fmt.Errorf("there are %d times and %d values, expected one value of 1 to 4 numbers for each time", len(k.times), values.rowCount)
	}
	if err := errors.Join(checkFinite(k.times), checkFinite(k.values)); err != nil {
		return fmt.Errorf("each time and value %w", err)
	}
	for i := 1; i < len(k.times); i++ {
		if k.times[i] <= k.times[i-1] {
			return fmt.Errorf(`input "times" must be strictly increasing, but %v follows %v`, k.times[i], k.times[i-1])
		}
	}
	n.value = newCurveValue(k.componentCount, true, k.sample)
	return nil
}

func (k *keyframes) sample(time float64) (value valueComponents) {
	const epsilon = 1e-9 // a time that rounds to just before a key selects that key
	last := len(k.times) - 1
	if first := k.times[0]; k.loop && last > 0 && time > first {
		time = first + math.Mod(time-first+epsilon, k.times[last]-first) - epsilon
	}
	next := sort.SearchFloat64s(k.times, time+epsilon)
	from, to, t := max(next-1, 0), min(next, last), 0.0
	if from != to && k.interpolation != "step" {
		t = max(time-k.times[from], 0) / (k.times[to] - k.times[from])
	}
	if k.interpolation == "smooth" {
		t = t * t * (3 - 2*t)
	}
	for component := range k.componentCount {
		a, b := k.values[from*k.componentCount+component], k.values[to*k.componentCount+component]
		value[component] = a + (b-a)*t
	}
	return value
}
