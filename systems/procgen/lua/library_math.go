package lua

import (
	"math"
	"math/rand/v2"

	glua "github.com/yuin/gopher-lua"
)

// correctMathLibrary makes gopher-lua's math library agree with Lua 5.1's, and its random numbers repeatable.
func correctMathLibrary(state *glua.LState, library *glua.LTable) {
	// gopher-lua uses the process-wide generator, which would produce a different graph on every run.
	source := rand.NewPCG(0, 0)
	state.SetFuncs(library, map[string]glua.LGFunction{
		"random": func(state *glua.LState) int { return generateRandom(state, rand.New(source)) },
		"randomseed": func(state *glua.LState) int {
			source.Seed(math.Float64bits(float64(state.CheckNumber(1))), 0)
			return 0
		},
		"log10": computeLog10,
		"modf":  splitFraction,
	})
	library.ForEach(func(_, value glua.LValue) {
		if function, isFunction := value.(*glua.LFunction); isFunction {
			function.GFunction = withNumericArguments(function.GFunction)
		}
	})
	library.RawSetString("mod", library.RawGetString("fmod"))
	library.RawSetString("huge", glua.LNumber(math.Inf(1)))
}

// withNumericArguments converts numeric strings before function sees them, since gopher-lua reads "010" as octal.
func withNumericArguments(function glua.LGFunction) glua.LGFunction {
	return func(state *glua.LState) int {
		for i := 1; i <= state.GetTop(); i++ {
			if state.Get(i).Type() == glua.LTString {
				state.Replace(i, glua.LNumber(checkNumber(state, i)))
			}
		}
		return function(state)
	}
}

// computeLog10 is exact at powers of ten, as C's is. Go's gives 2.9999999999999996 for 1000.
func computeLog10(state *glua.LState) int {
	x := checkNumber(state, 1)
	logarithm := math.Log10(x)
	if exponent := math.Round(logarithm); math.Abs(exponent) <= 308 && math.Pow10(int(exponent)) == x {
		logarithm = exponent
	}
	return returnValues(state, glua.LNumber(logarithm))
}

// splitFraction gives an infinity the fraction 0, as C's modf does. Go's gives NaN.
func splitFraction(state *glua.LState) int {
	whole, fraction := math.Modf(checkNumber(state, 1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return returnValues(state, glua.LNumber(whole), glua.LNumber(fraction))
}

func generateRandom(state *glua.LState, generator *rand.Rand) int {
	x := generator.Float64()
	if n := state.GetTop(); n > 0 {
		low, high := 1.0, math.Floor(float64(state.CheckNumber(n)))
		if n > 1 {
			low = math.Floor(float64(state.CheckNumber(1)))
		}
		if low > high {
			state.ArgError(n, "interval is empty")
		}
		x = low + math.Floor(x*(high-low+1))
	}
	return returnValues(state, glua.LNumber(x))
}
